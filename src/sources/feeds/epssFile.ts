import { LensError } from '../../core/errors';
import { toDay } from '../../core/time';
import type { EpssPoint } from './epss';

export const EPSS_FILE_URL = 'https://epss.empiricalsecurity.com/epss_scores-current.csv.gz';

interface EpssScores {
  /** The day for which all were computed. */
  readonly date: string;
  readonly pointOf: (id: string) => EpssPoint | undefined;
}

/** Reads a day's scores: a comment with the date, a header, then a row `id,score,percentile` for each CVE. */
export function readEpssFile(text: string): EpssScores {
  const date = toDay(/^#.*score_date:([\d-]{10})/.exec(text)?.[1]);
  // An object for each of 350,000 rows would take twice the memory.
  const rows = new Map<string, number>();
  const figures: number[] = [];
  for (const row of text.matchAll(/^(CVE-\d+-\d+),([\d.eE+-]+),([\d.eE+-]+)\r?$/gm)) {
    const [epss, percentile] = [Number(row[2]), Number(row[3])];
    if (row[1] && epss >= 0 && epss <= 1 && percentile >= 0 && percentile <= 1) {
      rows.set(row[1], figures.length);
      figures.push(epss, percentile);
    }
  }
  if (!date || rows.size === 0) {
    throw new LensError('bad-reply', 'EPSS sent a file without dated scores. Try again later.');
  }
  const pointOf = (id: string): EpssPoint | undefined => {
    const at = rows.get(id) ?? figures.length;
    const [epss, percentile] = figures.slice(at, at + 2);
    return epss === undefined || percentile === undefined ? undefined : { epss, percentile, date };
  };
  return { date, pointOf };
}
