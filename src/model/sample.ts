import type { Answer } from './answer';

export const NOT_IN_SAMPLE =
  'This id is not in the sample data. To look it up in the public feeds, run "npm start -- --live".';

/** The sample has only a few CVEs and advisories, so its "not found" does not mean that the id is wrong. */
export function isNotFound({ advisory, records }: Answer): boolean {
  return advisory === null || (records.length > 0 && records.every(({ state }) => state === 'not-found'));
}
