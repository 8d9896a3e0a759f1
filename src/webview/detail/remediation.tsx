import type { VNode } from 'preact';
import type { ListedPackage } from '../../model/impact';
import { fixesText } from '../../impact/wording';
import { productName, describeVersions } from '../../cve/recordFacts';
import type { AffectedProduct, CveRecord } from '../../model/records';
import { FoldedList, FoldedText } from '../parts/fold';
import { dayText } from '../parts/values';
import { Facts, Note, Part } from '../parts/section';

// Each part is left out when it is empty: a record from an offline copy or a service may just lack it.

export function Products({ record }: { record: CveRecord }): VNode | null {
  const products = record.affected ?? [];
  return products.length === 0 ? null : (
    <Part title="Affected versions" total={products.length}>
      <FoldedList items={products}>{(product) => <Product product={product} />}</FoldedList>
    </Part>
  );
}

function Product({ product }: { product: AffectedProduct }): VNode {
  const versions = describeVersions(product, Infinity) || 'No version is given';
  const unlisted = product.defaultStatus === 'affected' ? '. Unlisted versions count as affected' : '';
  return (
    <>
      <strong>{productName(product)}</strong>
      <FoldedText text={versions + unlisted} />
    </>
  );
}

export function Packages({ listed = [] }: { listed?: readonly ListedPackage[] }): VNode | null {
  return listed.length === 0 ? null : (
    <Part title="Packages" total={listed.length}>
      <FoldedList items={listed}>
        {(each) => (
          <>
            <strong>{each.name}</strong> <span class="after">{fixesText(each, Infinity)}</span>{' '}
            <span class="after muted">{each.ecosystem}</span>
          </>
        )}
      </FoldedList>
    </Part>
  );
}

export function VendorAdvice({ record }: { record: CveRecord }): VNode {
  const parts = Object.entries({ Solution: record.solutions, Workaround: record.workarounds });
  return (
    <>
      {parts.map(([title, texts]) =>
        texts?.length ? (
          <Part key={title} title={title}>
            <FoldedText text={texts.join('\n\n')} ownId={record.id} />
          </Part>
        ) : null,
      )}
    </>
  );
}

export function SsvcDecision({ record }: { record: CveRecord }): VNode | null {
  const decision = record.ssvc;
  return decision ? (
    <Part title="CISA SSVC">
      <Facts
        facts={[
          ['Exploitation', decision.exploitation === 'poc' ? 'proof of concept' : decision.exploitation],
          ['Automatable', decision.automatable],
          ['Technical impact', decision.technicalImpact],
          ['Decided', dayText(decision.decidedAt)],
        ]}
      />
      <Note>It does not change the verdict.</Note>
    </Part>
  ) : null;
}
