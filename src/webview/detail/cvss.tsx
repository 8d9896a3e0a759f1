import type { VNode } from 'preact';
import { cvssMajor, cvssVersion, describeMetrics, rateCvss, sourceNames } from '../../model/cvss';
import type { CveRecord, Cvss } from '../../model/records';
import { joinParts } from '../../model/wording';
import { FoldedList } from '../parts/fold';
import { Facts, Note, Part } from '../parts/section';
import { whyUnknown } from '../parts/values';

export function CvssEntries({ record }: { record: CveRecord }): VNode {
  const entries = (record.cvss ?? []).toSorted(
    (a, b) => cvssMajor(b) - cvssMajor(a) || (b.score ?? 0) - (a.score ?? 0),
  );
  return (
    <Part title="CVSS">
      {entries.length > 0 ? (
        <FoldedList items={entries} limit={3} class="spaced">
          {(entry) => <Entry entry={entry} />}
        </FoldedList>
      ) : (
        <Note>{whyUnknown(record, 'cve-list', 'nvd') ?? 'No rating is listed.'}</Note>
      )}
    </Part>
  );
}

function Entry({ entry }: { entry: Cvss }): VNode {
  const rating = rateCvss(entry);
  const version = cvssVersion(entry);
  return (
    <>
      <strong>{rating ? `${rating.score.toFixed(1)} ${rating.band}` : 'Not scored'}</strong>{' '}
      <span class="after muted">
        {joinParts(version && `Version ${version}`, sourceNames(entry).join(', '))}
      </span>
      <Facts class="metrics" facts={describeMetrics(entry).map(({ name, value }) => [name, value])} />
      {entry.vector && <p class="mono muted">{entry.vector}</p>}
    </>
  );
}
