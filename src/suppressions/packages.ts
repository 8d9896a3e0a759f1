import type { PackageURL } from 'packageurl-js';
import type { Ecosystem } from '../model/findings';
import { purlLibrary } from '../base/lazyLibraries';
import type { ScannedPackage } from './format';

const PURL_TYPES: Record<Ecosystem, string> = {
  npm: 'npm',
  PyPI: 'pypi',
  Go: 'golang',
  'crates.io': 'cargo',
  Maven: 'maven',
  RubyGems: 'gem',
  Packagist: 'composer',
  NuGet: 'nuget',
  'GitHub Actions': 'github',
};

/** Undefined for a package of an unknown ecosystem, or a Maven one with no group. */
function parsePurl({ name, ecosystem, version, purl }: ScannedPackage): PackageURL | undefined {
  const { PackageURL } = purlLibrary();
  const parts = name.split(ecosystem === 'Maven' ? ':' : '/');
  try {
    if (purl) {
      return PackageURL.fromString(purl);
    }
    return ecosystem
      ? new PackageURL(PURL_TYPES[ecosystem], parts.slice(0, -1).join('/'), parts.at(-1) ?? '', version)
      : undefined;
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
  return ecosystem === 'Maven' ? name.slice(name.lastIndexOf(':') + 1) : name;
}

/** Grype takes a name with one of these characters as a regex. A dot alone doesn't count. */
export function isGrypeRegex(name: string): boolean {
  return /[$^*+?()[\]{}|\\]/.test(name);
}
