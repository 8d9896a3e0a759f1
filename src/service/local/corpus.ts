import type { CallOptions } from '../../model/intel';
import type { Scoring } from '../../model/models';
import { matchesCve } from '../../query/match';
import { parseCveQuery } from '../../query/parse';
import type { CveRecord } from '../../model/records';
import { storedRecords } from '../../cve/copy/export';
import { highestScoreFirst, streamCves, type SearchServices } from '../../cve/search';
import { inSlices } from '../../base/slices';
import type { TeamData } from './dataFolder';

/** The matches among the stored records and the team's, which replace them. Highest score first. */
export async function* searchCorpus(
  services: SearchServices,
  data: TeamData,
  text: string,
  scoring: Scoring,
  signal: AbortSignal | undefined,
): AsyncGenerator<CveRecord> {
  const query = parseCveQuery(text);
  const order = highestScoreFirst(scoring);
  const own: CveRecord[] = [];
  for await (const record of inSlices(data.cves.values(), signal)) {
    if (matchesCve(query, record, scoring)) {
      own.push(record);
    }
  }
  own.sort(order).reverse();

  for await (const stored of streamCves(services, text, scoring, { signal })) {
    if (!data.cves.has(stored.id)) {
      for (let next = own.at(-1); next && order(next, stored) < 0; next = own.at(-1)) {
        yield next;
        own.pop();
      }
      yield stored;
    }
  }
  yield* own.reverse();
}

/** The team's records, then the stored ones that they don't replace. */
export async function* wholeCorpus(
  services: SearchServices,
  data: TeamData,
  options: CallOptions,
): AsyncGenerator<CveRecord> {
  yield* inSlices(data.cves.values(), options.signal);
  for await (const stored of storedRecords(services, options)) {
    if (!data.cves.has(stored.id)) {
      yield stored;
    }
  }
}
