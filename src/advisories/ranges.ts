import type { VersionRange } from '../model/advisory';
import type { EcosystemName } from '../model/findings';
import { compareVersions, isComparable, versionKey } from '../ecosystems/versions';

type RangeEvent = VersionRange['events'][number];

/** Whether the range holds the version, by OSV's rules. Null if that can't be told. */
export function isInOsvRange(ecosystem: EcosystemName, range: VersionRange, version: string): boolean | null {
  const events = range.events.filter(([kind, bound]) => kind !== 'limit' || bound !== '*');
  if (events.length > 0 && events.every(isStart)) {
    return true;
  }
  const scheme = schemeFor(ecosystem, range, version);
  if (
    !events.some(([kind]) => kind === 'introduced') ||
    !isComparable(scheme, version) ||
    !events.every(([, bound]) => isComparable(scheme, bound))
  ) {
    return null;
  }

  const compare = (a: string, b: string): number => compareVersions(scheme, a, b);
  const limits = range.events.filter(([kind]) => kind === 'limit');
  if (limits.length > 0 && !limits.some(([, bound]) => bound === '*' || compare(version, bound) < 0)) {
    return false;
  }
  // Events at one version cancel out, as when one span ends where the next starts.
  const changes = new Map<string, { bound: string; opened: number }>();
  for (const [kind, bound] of events.filter((event) => !isStart(event) && event[0] !== 'limit')) {
    const order = compare(version, bound);
    if (order > 0 || (order === 0 && kind !== 'last_affected')) {
      const key = versionKey(ecosystem, bound);
      changes.set(key, { bound, opened: (changes.get(key)?.opened ?? 0) + (kind === 'introduced' ? 1 : -1) });
    }
  }
  const [nearest] = [...changes.values()]
    .filter(({ opened }) => opened !== 0)
    .sort((a, b) => compare(b.bound, a.bound));
  return nearest ? nearest.opened > 0 : events.some(isStart);
}

/** `0` is before every version, even `0.0.0-alpha`. */
function isStart([kind, bound]: RangeEvent): boolean {
  return kind === 'introduced' && bound === '0';
}

/** A `SEMVER` range has that order in any ecosystem, if the version is a semantic one. Null stands for it. */
function schemeFor(ecosystem: EcosystemName, { type }: VersionRange, version: string): EcosystemName | null {
  return type === 'SEMVER' && /^\d+\.\d+\.\d+(?:$|[-+])/.test(version) ? null : ecosystem;
}
