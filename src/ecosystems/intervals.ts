import type { EcosystemName } from '../model/findings';
import { compareVersions } from './versions';

const INTERVAL = /([[(])([^[\]()]*)([\])])/g;

/** Maven, Gradle and NuGet write a range as `[1.0,2.0)`. */
export function isInterval(requirement: string): boolean {
  return /^[[(\]]/.test(requirement);
}

/** The version in `1.2` or `[1.2]`. Null for a range, a wildcard, a tag and an unknown variable. */
export function exactIntervalVersion(requirement: string): string | null {
  const version = /^\[([^,]*)\]$/.exec(requirement)?.[1]?.trim() ?? requirement;
  return /^\w[\w.+~-]*$/.test(version) && !/^(LATEST|RELEASE|latest\..*|_)$|\+$/.test(version)
    ? version
    : null;
}

/** @param range One interval or several, such as `(,1.0],[1.2,)`. */
export function isInInterval(ecosystem: EcosystemName, version: string, range: string): boolean {
  return [...range.matchAll(INTERVAL)].some(([, opening, bounds = '', closing]) => {
    const [low = '', high = low] = bounds.split(',').map((bound) => bound.trim());
    const isBelow = (a: string, b: string, orEqual: boolean): boolean => {
      const order = compareVersions(ecosystem, a, b);
      return order < 0 || (orEqual && order === 0);
    };
    return (
      (!low || isBelow(low, version, opening === '[')) && (!high || isBelow(version, high, closing === ']'))
    );
  });
}
