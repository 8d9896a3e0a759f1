import type { EcosystemName } from '../model/findings';
import { compareParts, type VersionPart, trimEnd, type VersionScheme } from '../versioning/scheme';
import { semver } from '../versioning/semver';
import { findEcosystem } from '.';

/** Far longer than any real version, and short enough that comparing is never slow. */
const MAX_VERSION_LENGTH = 256;

const COMMIT_HASH = /^(?:[\da-f]{40}|(?=\d*[a-f]\d*[a-f])(?=.*\d)[\da-f]{7,64})$/;

function versionScheme(ecosystem: EcosystemName | null): VersionScheme {
  return findEcosystem(ecosystem)?.versions.order ?? semver;
}

/** Matching compares one installed version with many bounds, and the same bounds come up again. */
const parsed = new Map<string, readonly VersionPart[]>();
const MAX_PARSED = 10_000;

function parse(ecosystem: EcosystemName | null, version: string): readonly VersionPart[] {
  const text = version.trim().slice(0, MAX_VERSION_LENGTH);
  const key = `${ecosystem ?? ''} ${text}`;
  const parts = parsed.get(key) ?? versionScheme(ecosystem).parse(text);
  if (parsed.size === MAX_PARSED) {
    parsed.clear();
  }
  parsed.set(key, parts);
  return parts;
}

/** False for a branch, a range, a commit hash and anything else whose place in the order means nothing. */
export function isComparable(ecosystem: EcosystemName | null, version: string): boolean {
  return (
    version.length <= MAX_VERSION_LENGTH &&
    versionScheme(ecosystem).comparable.test(version.trim()) &&
    !COMMIT_HASH.test(version)
  );
}

/** Orders any two strings: by the ecosystem's rules, or else by Semantic Versioning's. */
export function compareVersions(ecosystem: EcosystemName | null, a: string, b: string): number {
  return compareParts(parse(ecosystem, a), parse(ecosystem, b));
}

/** The same for all spellings of one version, such as `v1.2` and `1.2.0`. A system package's stays as it is. */
export function versionKey(ecosystem: EcosystemName | null, version: string): string {
  if (!ecosystem) {
    return version;
  }
  // Composer pads versions with zeros, though PHP's order counts them.
  const unpadded = version.slice(0, MAX_VERSION_LENGTH).replace(/^(v?[\d.]+?)(?:\.0)+(?![\d.])/i, '$1');
  return trimEnd(parse(ecosystem, unpadded))
    .map(({ rank, value }) => `${rank}:${value ?? ''}`)
    .join(' ');
}

/** The first three release numbers, with 0 for those that are left out. */
export function releaseNumbers(version: string): [major: bigint, minor: bigint, patch: bigint] {
  const release = /^\s*(?:v|go)?(?:\d+!)?(\d+(?:\.\d+){0,2})/i.exec(
    version.slice(0, MAX_VERSION_LENGTH),
  )?.[1];
  const [major = 0n, minor = 0n, patch = 0n] = release?.split('.').map(BigInt) ?? [];
  return [major, minor, patch];
}

/** Whether the upgrade may break its users. */
export function isMajorUpgrade(ecosystem: EcosystemName, from: string, to: string): boolean {
  const [[major, minor], [newMajor, newMinor]] = [releaseNumbers(from), releaseNumbers(to)];
  return (
    major !== newMajor ||
    (findEcosystem(ecosystem)?.versions.isStrictSemver === true && major === 0n && minor !== newMinor)
  );
}

/** A pre-release is only for those who have one installed. */
export function isUnwantedPrerelease(
  ecosystem: EcosystemName,
  installed: string | null,
  version: string,
): boolean {
  const isPrerelease = (each: string): boolean =>
    compareVersions(ecosystem, each, /^v?\d+(?:\.\d+)*/.exec(each)?.[0] ?? each) < 0;
  return isPrerelease(version) && (installed === null || !isPrerelease(installed));
}

/** Whether it is the patch of one package, which those that are released with it don't have. */
export function isSinglePackagePatch(
  ecosystem: EcosystemName,
  installed: string | null,
  version: string,
): boolean {
  const patch = findEcosystem(ecosystem)?.versions.singlePackagePatch;
  // A package that has such a version on another line has them as a rule.
  const isUsual =
    installed !== null &&
    patch?.test(installed) &&
    releaseNumbers(installed).join() !== releaseNumbers(version).join();
  return patch?.test(version) === true && !isUsual;
}
