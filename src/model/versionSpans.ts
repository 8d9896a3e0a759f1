/** Consecutive versions. A bound that is left out is open. */
export interface VersionSpan {
  readonly from?: string;
  /** The first version after the span. */
  readonly before?: string;
  /** The last version in the span. */
  readonly through?: string;
}

export const ALL_VERSIONS = 'all versions';

/** "14.0.0 up to 14.2.25" leaves out its end, and "5.0 through 5.2" includes it. */
export function spanText({ from, before, through }: VersionSpan): string {
  if (before) {
    return from && from !== before ? `${from} up to ${before}` : `before ${before}`;
  }
  if (through) {
    return from === through ? through : from ? `${from} through ${through}` : `${through} and earlier`;
  }
  return from ? `${from} and later` : ALL_VERSIONS;
}
