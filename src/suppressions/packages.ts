import type { PackageURL } from 'packageurl-js';
import { findEcosystem } from '../ecosystems';
import { nameWithoutGroup } from '../ecosystems/names';
import { packageUrl } from '../ecosystems/purl';
import { purlLibrary } from '../base/lazyLibraries';
import type { ScannedPackage } from './format';

function parsePurl(scanned: ScannedPackage): PackageURL | undefined {
  const purl = scanned.purl || packageUrl(scanned, findEcosystem(scanned.ecosystem)?.scannerPurlType);
  try {
    return purl ? purlLibrary().PackageURL.fromString(purl) : undefined;
  } catch {
    return undefined;
  }
}

/** The scanner's own package URL if it gave one, without qualifiers. */
export function scannedPackageUrl(
  scanned: ScannedPackage | undefined,
  { withVersion = false } = {},
): string | undefined {
  const { PackageURL } = purlLibrary();
  const purl = scanned && parsePurl(scanned);
  return (
    purl && new PackageURL(purl.type, purl.namespace, purl.name, withVersion ? purl.version : null).toString()
  );
}

/** Without a version. Dependency-Check spells a scoped npm name as one encoded segment. */
export function dependencyCheckPurl(scanned: ScannedPackage | undefined): string | undefined {
  const reported = scanned?.purl && /^pkg:[^/]+\/.[^@?#]*/.exec(scanned.purl)?.[0];
  return reported || scannedPackageUrl(scanned)?.replace(/^(pkg:npm\/%40[^/]+)\//, '$1%2F');
}

/** Grype knows a Java package by its artifact alone. */
export function grypeName({ name, ecosystem }: ScannedPackage): string {
  return nameWithoutGroup(ecosystem, name);
}

/** Grype takes a name with one of these characters as a regex. A dot alone doesn't count. */
export function isGrypeRegex(name: string): boolean {
  return /[$^*+?()[\]{}|\\]/.test(name);
}

/** How the development mark of a reason names a package. */
export function packageLabel(name: string | null | undefined, version: string | null): string {
  return [name, version].filter(Boolean).join('@');
}
