import * as v from 'valibot';
import { mainCvss } from '../../model/cvss';
import { cvssBaseScore } from '../../model/cvssScore';
import { detail } from './format';

/** SARIF's properties hold numbers as text. Scanners write 0 for a score that they don't have. */
export const score = detail(
  v.pipe(v.union([v.number(), v.string()]), v.transform(Number), v.gtValue(0), v.maxValue(10)),
);

export interface Rating {
  /** Any text with the CVSS version in it, such as `3.1` or `CVSSv31`. */
  readonly version?: string;
  readonly score?: number;
  readonly vector?: string;
}

/** Chooses among several ratings by the rule that a CVE's record has. */
export function preferredCvss(ratings: readonly Rating[] = []): number | undefined {
  const cvss = ratings.map(({ version, score, vector }) => ({
    version: version?.match(/\d/)?.[0],
    vector,
    score: score ?? (vector ? cvssBaseScore(vector) : undefined),
  }));
  return mainCvss({ cvss })?.score;
}
