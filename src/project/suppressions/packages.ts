import { PackageURL } from 'packageurl-js';
import type { Ecosystem } from '../../core/findings';
import type { NewEntry } from './format';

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

/** Without a version. There is none for a package of an unknown ecosystem, or a Maven one with no group. */
export function purlOf(named: NewEntry['package']): string | undefined {
  if (!named?.ecosystem) {
    return undefined;
  }
  const parts = named.name.split(named.ecosystem === 'Maven' ? ':' : '/');
  try {
    return new PackageURL(
      PURL_TYPES[named.ecosystem],
      parts.slice(0, -1).join('/'),
      parts.at(-1) ?? '',
    ).toString();
  } catch {
    return undefined;
  }
}
