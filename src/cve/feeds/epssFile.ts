import { gunzipSync } from 'node:zlib';
import * as v from 'valibot';
import { LensError } from '../../base/errors';
import { append } from '../../base/lists';
import { MIB } from '../../base/sizes';
import { decodeText } from '../../base/text';
import { toDay } from '../../base/time';
import { ALWAYS_SCORED_ID, type EpssPoint, EpssPointSchema } from './epssPoint';
import type { BulkFile } from './feed';

export const EPSS_FILE_URL = 'https://epss.empiricalsecurity.com/epss_scores-current.csv.gz';

/** About ten times today's size. */
const MAX_TEXT_BYTES = 128 * MIB;

/** From 0 to 1, as in `0.94` or `4e-05`. */
const PROBABILITY = String.raw`(?:0(?:\.\d+)?|1(?:\.0+)?|\d(?:\.\d+)?[eE]-\d+)`;
const ROW = new RegExp(String.raw`^(CVE-\d+-\d+),${PROBABILITY},${PROBABILITY}$`, 'gm');

interface EpssScores {
  /** The day for which all were computed. */
  readonly date: string;
  readonly pointOf: (id: string) => EpssPoint | undefined;
}

/** Reads a day's scores: a comment with the date, a header, then a row `id,score,percentile` for each CVE. */
export function readEpssFile(text: string): EpssScores {
  const date = parseScoreDate(text);
  const parts = parseHeaderFields(text);
  if (!date || parts.size === 0) {
    throw new LensError('bad-reply', 'EPSS sent a file without dated scores. Try again later.');
  }
  return { date, pointOf: (id) => epssFile.find(id, parts.get(epssFile.partOf(id)) ?? '') };
}

function parseHeaderFields(text: string): Map<string, string> {
  const date = parseScoreDate(text);
  const rows = new Map<string, string[]>();
  for (const [row, id = ''] of text.matchAll(ROW)) {
    append(rows, epssFile.partOf(id), row);
  }
  return new Map([...rows].map(([part, lines]) => [part, [date, ...lines].join('\n')]));
}

function parseScoreDate(text: string): string | null {
  return toDay(/^#.*score_date:([\d-]{10})/.exec(text)?.[1]);
}

/** A part is the day, then the rows of up to 100 ids. Storing each of 360,000 rows by itself takes seconds. */
export const epssFile: BulkFile<EpssPoint> = {
  name: 'epss',
  url: EPSS_FILE_URL,
  schema: v.string(),
  minIds: 300,
  maxLoss: 0.1,
  partOf: (id) => id.slice(0, -2),
  parse(bytes) {
    const parts = parseHeaderFields(decodeText(gunzipSync(bytes, { maxOutputLength: MAX_TEXT_BYTES })));
    if (!this.find(ALWAYS_SCORED_ID, parts.get(this.partOf(ALWAYS_SCORED_ID)) ?? '')) {
      throw new LensError('bad-reply', 'EPSS sent an incomplete file. Try again later.');
    }
    return parts;
  },
  find(id, part) {
    const start = part.indexOf(`\n${id},`);
    const [, epss, percentile] = start < 0 ? [] : part.slice(start + 1).split(/[,\n]/, 3);
    const point = v.safeParse(EpssPointSchema, { epss, percentile, date: part.slice(0, 10) });
    return point.success ? point.output : undefined;
  },
};
