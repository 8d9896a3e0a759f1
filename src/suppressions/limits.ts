import { LensError } from '../base/errors';
import { formatNumber } from '../model/wording';

// Dependency-Check's own base file, the largest known, has about 500 entries on 7,000 lines.
export const LIMITS = { entries: 50_000, lines: 500_000 };

/** Longer ones are cut, as one reason can be copied to thousands of entries. */
export const MAX_REASON_LENGTH = 2000;

export function checkLimit(what: keyof typeof LIMITS, amount: number): void {
  if (amount > LIMITS[what]) {
    throw new LensError('limit', `It has more ${what} than the limit of ${formatNumber(LIMITS[what])}.`);
  }
}
