import { LensError } from '../base/errors';
import { formatNumber } from '../model/wording';

// Dependency-Check's own base file, the largest known, has about 500 entries.
export const MAX_ENTRIES = 50_000;

/** Longer ones are cut, as one reason can be copied to thousands of entries. */
export const MAX_REASON_LENGTH = 2000;

export function checkEntryLimit(amount: number): void {
  if (amount > MAX_ENTRIES) {
    throw new LensError('limit', `It has more entries than the limit of ${formatNumber(MAX_ENTRIES)}.`);
  }
}
