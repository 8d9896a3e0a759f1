/** One number or word of a version. Parts are ordered by rank, then by value. */
export interface VersionPart {
  readonly rank: number;
  /** Null equals every value of its rank. */
  readonly value: bigint | string | null;
  /** How it compares with a version that has already ended: `-rc` is lower, `.0` equal and `.1` higher. */
  readonly againstEnd: number;
}

/** How one ecosystem orders its versions. */
export interface VersionScheme {
  /** Matches the versions that have a meaningful place in the order, unlike a branch name. */
  readonly comparable: RegExp;
  /** Takes any text, so that every list can be sorted. */
  parse(version: string): VersionPart[];
}

export function isDigits(text: string): boolean {
  return /^\d+$/.test(text);
}

export function numberPart(digits: string, rank: number): VersionPart {
  const value = BigInt(digits);
  return { rank, value, againstEnd: value === 0n ? 0 : 1 };
}

/** Drops the trailing parts that change nothing, such as the zeros of `1.0.0`. */
export function trimEnd<T extends VersionPart>(parts: readonly T[]): T[] {
  return parts.slice(0, parts.findLastIndex(({ againstEnd }) => againstEnd !== 0) + 1);
}

export function compareParts(left: readonly VersionPart[], right: readonly VersionPart[]): number {
  for (let at = 0; at < Math.max(left.length, right.length); at++) {
    const order = comparePart(left[at], right[at]);
    if (order !== 0) {
      return Math.sign(order);
    }
  }
  return 0;
}

function comparePart(a: VersionPart | undefined, b: VersionPart | undefined): number {
  if (!a || !b) {
    return (a?.againstEnd ?? 0) - (b?.againstEnd ?? 0);
  }
  if (a.rank !== b.rank || a.value === null || b.value === null) {
    return a.rank - b.rank;
  }
  return Number(a.value > b.value) - Number(a.value < b.value);
}
