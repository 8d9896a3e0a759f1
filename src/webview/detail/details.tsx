import type { VNode } from 'preact';
import { humanize } from '../../cve/changes';
import type { Page } from '../messages';
import { modelName } from '../../model/models';
import { type CveRecord, type Cwe } from '../../model/records';
import { formatNumber, formatPercent, formatPercentile, joinParts, opening } from '../../model/wording';
import { WebLink } from '../parts/controls';
import { FoldedList, FoldedText } from '../parts/fold';
import { type Fact, Facts, Note, Part } from '../parts/section';
import { dayText, unknownFacts, whyUnknown } from '../parts/values';
import { CvssEntries } from './cvss';
import { Exploitation, ExploitsSection } from './exploits';
import { Indicators } from './indicators';
import { Malware } from './malware';
import { Packages, Products, SsvcDecision, VendorAdvice } from './remediation';

export function Details({ page: { sections, context }, record }: { page: Page; record: CveRecord }): VNode {
  const { id, description } = record;
  const [cwes, references] = [record.cwes ?? [], record.references ?? []];
  const isPublic = sections.source?.value === null;
  return (
    <div class="columns">
      <div>
        <Part title="Description">
          {description ? <FoldedText text={description} ownId={id} /> : <None record={record} />}
        </Part>
        <Packages listed={sections.impact?.value?.listed} />
        <Products record={record} />
        <VendorAdvice record={record} />
        <Exploitation record={record} scoring={context.scoring} />
        <ExploitsSection record={record} />
        <CvssEntries record={record} />
        {!isPublic && (
          <>
            <Indicators section={sections.indicators} />
            <Malware section={sections.malware} />
          </>
        )}
        <Part title="Weaknesses">
          {cwes.length > 0 ? (
            <FoldedList items={cwes} class="spaced">
              {(cwe) => <Weakness cwe={cwe} />}
            </FoldedList>
          ) : (
            <None record={record} />
          )}
        </Part>
        <Part title="References" total={references.length}>
          {references.length > 0 ? (
            <FoldedList items={references} limit={8} class="clipped">
              {(url) => <WebLink url={url} />}
            </FoldedList>
          ) : (
            <None record={record} />
          )}
        </Part>
        {isPublic && (
          <Part title="Only from a service">
            <Note>
              The public feeds have no critical indicators, malware hashes, scanner counts or bounty reports.
            </Note>
          </Part>
        )}
      </div>
      <SideColumn record={record} isPublic={isPublic} />
    </div>
  );
}

function None({ record }: { record: CveRecord }): VNode {
  return <Note>{whyUnknown(record, 'cve-list') ?? 'None is listed.'}</Note>;
}

function Weakness({ cwe }: { cwe: Cwe }): VNode {
  const number = /^CWE-(\d+)$/.exec(cwe.id ?? '')?.[1];
  const category = [cwe.categoryId, cwe.categoryName].filter(Boolean).join(' ');
  return (
    <>
      <WebLink
        url={number && `https://cwe.mitre.org/data/definitions/${number}.html`}
        text={[cwe.id, cwe.name].filter(Boolean).join(' ')}
      />
      {cwe.description && (
        <p class="muted" title={cwe.description}>
          {opening(cwe.description)}
        </p>
      )}
      {category && <p class="muted">Category: {category}</p>}
    </>
  );
}

function SideColumn({ record, isPublic }: { record: CveRecord; isPublic: boolean }): VNode {
  const platforms = record.platforms ?? [];
  const scores = Object.entries(record.scores ?? {}).flatMap(([model, each]): Fact[] =>
    each?.score == null
      ? []
      : [
          [
            modelName(model),
            <>
              {joinParts(
                formatPercent(each.score),
                each.percentile != null && formatPercentile(each.percentile),
              )}
              <p class="muted">{dayText(each.computedAt)}</p>
            </>,
          ],
        ],
  );
  const tags = Object.entries(record.tags ?? {}).flatMap(([kind, values]): Fact[] =>
    Array.isArray(values) && values.length > 0
      ? [[humanize(kind), <FoldedText key={kind} text={values.join(', ')} ownId={record.id} />]]
      : [],
  );
  return (
    <div class="side">
      <Part title="Platforms" total={platforms.length}>
        {platforms.length > 0 ? (
          <FoldedList items={platforms} limit={6}>
            {({ vendor, product }) => (
              <>
                {product?.replaceAll('_', ' ')}{' '}
                <span class="after muted small">{vendor?.replaceAll('_', ' ')}</span>
              </>
            )}
          </FoldedList>
        ) : (
          <None record={record} />
        )}
      </Part>
      {scores.length > 0 && (
        <Part title="Scores">
          <Facts facts={scores} class="short" />
        </Part>
      )}
      <SsvcDecision record={record} />
      <Part title="Record">
        <Facts facts={recordFacts(record, isPublic)} />
      </Part>
      {tags.length > 0 && (
        <Part title="Tags">
          <Facts facts={tags} />
        </Part>
      )}
      <Part title="Elsewhere">
        <ul class="rows">
          <li>
            <WebLink url={`https://www.cve.org/CVERecord?id=${record.id}`} text="CVE List" />
          </li>
          <li>
            <WebLink url={`https://nvd.nist.gov/vuln/detail/${record.id}`} text="NVD" />
          </li>
        </ul>
      </Part>
    </div>
  );
}

function recordFacts(record: CveRecord, isPublic: boolean): Fact[] {
  // What only a service knows would read "Unknown" on every page of the public feeds.
  const unknown = !isPublic && 'Unknown';
  const amount = (value: number | null | undefined): string | false =>
    value == null ? unknown : formatNumber(value);
  const { present, patchedAt: patchedAt } = record.researchProject ?? {};
  return [
    ['Reserved', dayText(record.reservedAt) ?? 'Unknown'],
    ['Published', dayText(record.publishedAt) ?? 'Unknown'],
    ['Updated', dayText(record.updatedAt) ?? 'Unknown'],
    ['Scanner count', amount(record.scannerCount)],
    ['Bounty reports', amount(record.bountyReportCount)],
    ['Research project', present == null ? unknown : present ? 'Yes' : 'No'],
    ['Patched', dayText(patchedAt)],
    ...unknownFacts(record),
  ];
}
