import { pipeline } from 'node:stream';
import { createGzip } from 'node:zlib';
import type { CallOptions } from '../../core/intel';
import { DEFAULT_SCORING, scoreOf, type Scoring } from '../../core/models';
import { matchesCve } from '../../core/query/match';
import { parseCveQuery } from '../../core/query/parse';
import type { CveRecord } from '../../core/records';
import type { Engine } from '../engine';
import { bulkFile, streamCves } from '../search';
import { inSlices } from '../slices';
import type { TeamData } from './dataFolder';

const PIECE_CHARACTERS = 128 * 1024;

/** The matches among the stored records and the team's, which replace them. Highest score first. */
export async function* searchCorpus(
  engine: Engine,
  data: TeamData,
  text: string,
  scoring: Scoring,
  signal: AbortSignal | undefined,
): AsyncGenerator<CveRecord> {
  const query = parseCveQuery(text);
  const score = (record: CveRecord): number => scoreOf(record, scoring.model)?.score ?? -1;
  const order = (a: CveRecord, b: CveRecord): number =>
    score(b) - score(a) || (a.identifier < b.identifier ? -1 : 1);
  const own: CveRecord[] = [];
  for await (const record of inSlices([...data.cves.values()], signal)) {
    if (matchesCve(query, record, scoring)) {
      own.push(record);
    }
  }
  own.sort(order).reverse();

  for await (const stored of streamCves(engine, text, scoring, { signal })) {
    if (!data.cves.has(stored.identifier)) {
      for (let next = own.at(-1); next && order(next, stored) < 0; next = own.at(-1)) {
        yield next;
        own.pop();
      }
      yield stored;
    }
  }
  yield* own.reverse();
}

/** The bulk file, with the team's records in it. */
export function corpusFile(engine: Engine, data: TeamData, options: CallOptions): AsyncIterable<Uint8Array> {
  if (data.cves.size === 0) {
    return bulkFile(engine, options);
  }
  const records = searchCorpus(engine, data, '', DEFAULT_SCORING, options.signal);
  // A failure reaches the reader through the last stream.
  return pipeline(inPieces(records), createGzip({ level: 4 }), () => undefined);
}

/** JSON Lines, many at a time: each write to gzip is a trip to another thread. */
async function* inPieces(records: AsyncIterable<CveRecord>): AsyncGenerator<string> {
  let piece = '';
  for await (const record of records) {
    piece += `${JSON.stringify(record)}\n`;
    if (piece.length > PIECE_CHARACTERS) {
      yield piece;
      piece = '';
    }
  }
  yield piece;
}
