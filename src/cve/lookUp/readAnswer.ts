import type { Advisory, Answer } from '../../model/answer';
import { canonicalId, isCveId, isOsvId } from '../../model/ids';
import type { CveRecord } from '../../model/records';
import { replacementIds } from '../../model/verdict';

/** Real chains have one or two steps. A faulty source must not lead on without end. */
const MAX_REPLACEMENTS = 20;

/** Follows an id to its CVEs, and those to their replacements. */
export function readAnswer(
  id: string,
  readRecord: (cveId: string) => CveRecord,
  readAdvisory: () => Advisory | null | undefined,
): Answer {
  const advisory = !isCveId(id) && isOsvId(id) ? readAdvisory() : undefined;
  const cveIds = new Set([id, ...(advisory?.aliases ?? []).map(canonicalId)].filter(isCveId));
  const records = [...cveIds].map(readRecord);
  const all = [...records];
  // The loop also visits what it appends.
  for (const record of all) {
    for (const next of replacementIds(record).filter(isCveId)) {
      if (!cveIds.has(next) && all.length < records.length + MAX_REPLACEMENTS) {
        cveIds.add(next);
        all.push(readRecord(next));
      }
    }
  }
  return { id, advisory, records, replacements: all.slice(records.length), problems: [] };
}
