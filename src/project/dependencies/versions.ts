import type { Ecosystem } from '../../core/findings';

/** A word or number after the release numbers. Its rank orders it first; no part at all has rank 0. */
interface Part {
  readonly rank: number;
  readonly value: bigint | string;
}

interface Version {
  readonly release: readonly bigint[];
  readonly suffix: readonly Part[];
}

const NOTHING: Part = { rank: 0, value: 0n };
const NUMBER_RANK = 9;

/** Far longer than any real version, and short enough that comparing is never slow. */
const MAX_VERSION_LENGTH = 256;

/** Grype and Snyk leave a gem's platform on its version. */
const GEM_PLATFORM = /-(?:x86|x64|arm|aarch64|universal|java|mingw|mswin).*/s;

const PRE_RELEASES = { a: -5, alpha: -5, b: -4, beta: -4, rc: -2 };

/** The ranks of the words that an ecosystem knows, and under `*` that of any other. */
const RANKS: Partial<Record<Ecosystem, Record<string, number>>> = {
  PyPI: { ...PRE_RELEASES, dev: -6, c: -2, pre: -2, preview: -2, post: 1, rev: 1, r: 1, '*': -7 },
  Maven: {
    ...PRE_RELEASES,
    m: -3,
    milestone: -3,
    cr: -2,
    snapshot: -1,
    ga: 0,
    final: 0,
    release: 0,
    sp: 1,
    '*': 2,
  },
  Packagist: { ...PRE_RELEASES, dev: -6, stable: 0, p: 1, pl: 1, patch: 1, '*': -7 },
  RubyGems: { '*': -1 },
};

function parse(ecosystem: Ecosystem | null, version: string): Version {
  const text = version.trim().slice(0, MAX_VERSION_LENGTH).replace(/\+.*/s, '');
  const [start = '', epoch = '0', numbers] = /^(?:v|go)?(?:(\d+)!)?(\d+(?:\.\d+)*)/i.exec(text) ?? [];
  const rest = text.slice(start.length).replace(ecosystem === 'RubyGems' ? GEM_PLATFORM : '', '');
  const ranks = ecosystem && RANKS[ecosystem];
  return {
    release: [epoch, ...(numbers?.split('.') ?? [])].map(BigInt),
    suffix: ranks ? rankedParts(rest, ranks) : semverParts(ecosystem === 'NuGet' ? rest.toLowerCase() : rest),
  };
}

function semverParts(text: string): Part[] {
  const parts = text
    .replace(/^[-.]/, '')
    .split('.')
    .map((part) => (/^\d+$/.test(part) ? { rank: 1, value: BigInt(part) } : { rank: 2, value: part }));
  return text ? [{ rank: -1, value: 0n }, ...parts] : [];
}

function rankedParts(text: string, ranks: Record<string, number>): Part[] {
  return (text.toLowerCase().match(/\d+|[a-z]+/g) ?? []).map((part) => {
    if (/^\d/.test(part)) {
      return BigInt(part) === 0n ? NOTHING : { rank: NUMBER_RANK, value: BigInt(part) };
    }
    return Object.hasOwn(ranks, part)
      ? { rank: ranks[part] ?? 0, value: 0n }
      : { rank: ranks['*'] ?? 0, value: part };
  });
}

function order<T>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

function compareLists<T>(
  a: readonly T[],
  b: readonly T[],
  filler: T,
  compare: (a: T, b: T) => number,
): number {
  for (let at = 0; at < Math.max(a.length, b.length); at++) {
    const result = compare(a[at] ?? filler, b[at] ?? filler);
    if (result !== 0) {
      return result;
    }
  }
  return 0;
}

/** Orders any two strings: by the ecosystem's rules, or else by semantic versioning's. */
export function compareVersions(ecosystem: Ecosystem | null, a: string, b: string): number {
  const [left, right] = [parse(ecosystem, a), parse(ecosystem, b)];
  return (
    compareLists(left.release, right.release, 0n, order) ||
    compareLists(
      left.suffix,
      right.suffix,
      NOTHING,
      (x, y) => order(x.rank, y.rank) || order(x.value, y.value),
    )
  );
}

/** The same for all spellings of one version, such as `v1.2` and `1.2.0`. A system package's stays as it is. */
export function versionKey(ecosystem: Ecosystem | null, version: string): string {
  if (!ecosystem) {
    return version;
  }
  const { release, suffix } = parse(ecosystem, version);
  const numbers = release.slice(0, release.findLastIndex((number) => number !== 0n) + 1);
  const parts = suffix.slice(0, suffix.findLastIndex(({ rank }) => rank !== 0) + 1);
  return [numbers.join('.'), ...parts.map(({ rank, value }) => `${rank}:${value}`)].join(' ');
}

/** The first three release numbers, with 0 for those that are left out. */
export function releaseOf(version: string): [major: bigint, minor: bigint, patch: bigint] {
  const [, major = 0n, minor = 0n, patch = 0n] = parse(null, version).release;
  return [major, minor, patch];
}

/** Whether the step may break its users. Below 1.0, npm's and Cargo's ranges count a minor step as one. */
export function isMajorStep(ecosystem: Ecosystem, from: string, to: string): boolean {
  const [[major, minor], [newMajor, newMinor]] = [releaseOf(from), releaseOf(to)];
  return (
    major !== newMajor || (['npm', 'crates.io'].includes(ecosystem) && major === 0n && minor !== newMinor)
  );
}
