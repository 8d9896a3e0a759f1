import type { VNode } from 'preact';
import { cvssMajor, cvssVersion, metricsInWords, rateCvss } from '../../core/cvss';
import type { Cvss } from '../../core/records';
import { joinParts } from '../../core/wording';
import { FoldedList } from '../parts/fold';
import { Facts, Note, Part } from '../parts/section';

export function CvssEntries({ entries }: { entries: readonly Cvss[] }): VNode {
  const sorted = entries.toSorted((a, b) => cvssMajor(b) - cvssMajor(a) || (b.score ?? 0) - (a.score ?? 0));
  return (
    <Part title="CVSS">
      {entries.length > 0 ? (
        <FoldedList items={sorted} limit={3} class="spaced">
          {(entry) => <Entry entry={entry} />}
        </FoldedList>
      ) : (
        <Note>No rating is listed.</Note>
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
      <span class="after muted">{joinParts(version && `Version ${version}`, entry.sources?.join(', '))}</span>
      <Facts class="metrics" facts={metricsInWords(entry).map(({ name, value }) => [name, value])} />
      {entry.vector && <p class="mono muted">{entry.vector}</p>}
    </>
  );
}
