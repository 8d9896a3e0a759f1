import { LensError } from '../../core/errors';
import { toDay } from '../../core/time';
import type { EpssPoint } from './epss';

export const EPSS_FILE_URL = 'https://epss.empiricalsecurity.com/epss_scores-current.csv.gz';

export interface EpssScores {
  /** The day for which all were computed. */
  readonly date: string;
  readonly points: ReadonlyMap<string, EpssPoint>;
}

/** Reads a day's scores: a comment with the date, a header, then a row `id,score,percentile` for each CVE. */
export function readEpssFile(text: string): EpssScores {
  const date = toDay(/^#.*score_date:([\d-]{10})/.exec(text)?.[1]);
  const points = new Map<string, EpssPoint>();
  for (const [, id = '', score, rank] of text.matchAll(/^(CVE-\d+-\d+),([\d.eE+-]+),([\d.eE+-]+)\r?$/gm)) {
    const [epss, percentile] = [Number(score), Number(rank)];
    if (date && epss >= 0 && epss <= 1 && percentile >= 0 && percentile <= 1) {
      points.set(id, { epss, percentile, date });
    }
  }
  if (!date || points.size === 0) {
    throw new LensError('bad-reply', 'EPSS sent a file without dated scores. Try again later.');
  }
  return { date, points };
}
