import { uniqBy } from 'es-toolkit';
import type { EcosystemName } from '../model/findings';
import { isDigits } from '../versioning/scheme';
import { findEcosystem } from '.';
import { compareVersions, isComparable, releaseNumbers, versionKey } from './versions';

/** Scanners also give ranges and words as fixes. They must never be written into a manifest. */
const VERSION = /^v?\d[\w.+!-]{0,100}$/;
const SYSTEM_VERSION = /^(?![\da-f]{40}$)[a-z]{0,10}\d[\w.+:~^-]{0,100}$/i;

/** Bounds that advisories make up, such as RustSec's `1.2.4-0` for "above 1.2.3", and unpublished builds. */
const UNRELEASED = /^v?0(?:\.0)*$|^v?\d+\.\d+\.\d+-0$|[-.](?:snapshot|na)$|-dev$/i;

/**
 * The fixes that one can upgrade to, lowest first: released, above the installed version, and in its flavor.
 * @param ecosystem Null for a system package. Its versions have no known order, so a doubtful fix is kept.
 */
export function usableFixes(
  ecosystem: EcosystemName | null,
  installed: string | null,
  fixes: readonly string[],
): string[] {
  if (!ecosystem) {
    return [...new Set(fixes)]
      .filter((fix) => SYSTEM_VERSION.test(fix) && fix !== '0')
      .filter((fix) => installed === null || mayBeAbove(fix, installed))
      .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  }
  const compatibleFixes = findEcosystem(ecosystem)?.versions.compatibleFixes;
  const released = fixes
    .filter((fix) => VERSION.test(fix) && isComparable(ecosystem, fix) && !UNRELEASED.test(fix))
    .flatMap((fix) => (compatibleFixes && installed ? compatibleFixes(installed, fix) : fix));
  const floor = installed !== null && isComparable(ecosystem, installed) ? installed : null;
  return uniqBy(released, (fix) => versionKey(ecosystem, fix))
    .filter((fix) => floor === null || compareVersions(ecosystem, fix, floor) > 0)
    .sort((a, b) => compareVersions(ecosystem, a, b));
}

/** Every distribution agrees on the order of two versions that first differ in a number. */
function mayBeAbove(fix: string, installed: string): boolean {
  // Scanners often leave the epoch out of one of the two.
  const withEpoch = fix.includes(':') && installed.includes(':');
  const tokensOf = (version: string): string[] =>
    version.slice(withEpoch ? 0 : version.indexOf(':') + 1).match(/\d+|\D+/g) ?? [];
  const [ours, theirs] = [tokensOf(fix), tokensOf(installed)];
  const at = ours.findIndex((token, index) => token !== theirs[index]);
  if (at < 0) {
    return ours.length !== theirs.length;
  }
  const [a = '', b = ''] = [ours[at], theirs[at]];
  return !isDigits(a) || !isDigits(b) || Number(a) >= Number(b);
}

/**
 * A fix that has a later one beside it covers only its own release line: with fixes in 2.12.2 and
 * 2.15.0, version 2.14.0 is still affected.
 * @param fixes Lowest first.
 */
export function hasFix(ecosystem: EcosystemName | null, version: string, fixes: readonly string[]): boolean {
  const at = fixes.findLastIndex((fix) => compareVersions(ecosystem, fix, version) <= 0);
  const [fix, later] = [fixes[at], fixes[at + 1]];
  if (fix === undefined || later === undefined) {
    return fix !== undefined;
  }
  const [[major, minor], [fixMajor, fixMinor], [laterMajor, laterMinor]] = [
    releaseNumbers(version),
    releaseNumbers(fix),
    releaseNumbers(later),
  ];
  // Two fixes on one minor line mean that scanners disagree, and then the later one is the safe one.
  return major === fixMajor && (fixMajor !== laterMajor || (minor === fixMinor && fixMinor !== laterMinor));
}

/**
 * The version that fixes one finding: the nearest of its fixes that no later one corrects. `targetVersion`
 * says which version its package should go to.
 * @param fixes As `usableFixes` gives them.
 */
export function fixedVersion(ecosystem: EcosystemName | null, fixes: readonly string[]): string | null {
  return (
    (fixes.length > 1 ? fixes.find((fix) => hasFix(ecosystem, fix, fixes)) : undefined) ?? fixes[0] ?? null
  );
}
