import type { Ecosystem } from '../../core/findings';
import { compareVersions, releaseOf } from './versions';

/** Scanners also give commit hashes and words as fixes. They must never be written into a manifest. */
const VERSION = /^(?![0-9a-f]{40}$)v?\d[\w.+!-]{0,100}$/;

/** The fixes that lie ahead, lowest first. */
export function fixesAbove(
  ecosystem: Ecosystem | null,
  current: string | null,
  fixes: readonly string[],
): string[] {
  return fixes
    .filter((fix) => VERSION.test(fix) && (current === null || compareVersions(ecosystem, fix, current) > 0))
    .sort((a, b) => compareVersions(ecosystem, a, b));
}

/**
 * A fix that has a later one beside it covers only its own release line: with fixes in 2.12.2 and
 * 2.15.0, version 2.14.0 is still affected.
 * @param fixes Lowest first.
 */
export function hasFix(ecosystem: Ecosystem | null, version: string, fixes: readonly string[]): boolean {
  const at = fixes.findLastIndex((fix) => compareVersions(ecosystem, fix, version) <= 0);
  const [fix, later] = [fixes[at], fixes[at + 1]];
  if (fix === undefined || later === undefined) {
    return fix !== undefined;
  }
  const [[major, minor], [fixMajor, fixMinor], [laterMajor, laterMinor]] = [
    releaseOf(version),
    releaseOf(fix),
    releaseOf(later),
  ];
  // Two fixes on one minor line mean that scanners disagree, and then the later one is the safe one.
  return major === fixMajor && (fixMajor !== laterMajor || (minor === fixMinor && fixMinor !== laterMinor));
}

/** The lowest version above `current` that fixes every finding that has a fix. */
export function lowestFix(
  ecosystem: Ecosystem | null,
  current: string | null,
  fixesOfEachFinding: readonly (readonly string[])[],
): string | undefined {
  const fixable = fixesOfEachFinding
    .map((fixes) => fixesAbove(ecosystem, current, fixes))
    .filter((fixes) => fixes.length > 0);
  return fixesAbove(ecosystem, current, [...new Set(fixable.flat())]).find((candidate) =>
    fixable.every((fixes) => hasFix(ecosystem, candidate, fixes)),
  );
}
