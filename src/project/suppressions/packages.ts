import { PackageURL } from 'packageurl-js';
import type { Ecosystem } from '../../core/findings';
import type { NewEntry } from './format';

/** What package URLs and Grype call each ecosystem. The first is the package URL's type. */
export const TYPE_NAMES: Record<Ecosystem, readonly [string, ...string[]]> = {
  npm: ['npm', 'javascript'],
  PyPI: ['pypi', 'python'],
  Go: ['golang', 'go-module', 'go'],
  'crates.io': ['cargo', 'rust-crate', 'rust'],
  Maven: ['maven', 'java-archive', 'jenkins-plugin', 'java'],
  RubyGems: ['gem', 'ruby'],
  Packagist: ['composer', 'php-composer', 'php'],
  NuGet: ['nuget', 'dotnet'],
};

/** Without a version. There is none for a package of an unknown ecosystem, or a Maven one with no group. */
export function purlOf(named: NewEntry['package']): string | undefined {
  if (!named?.ecosystem) {
    return undefined;
  }
  const parts = named.name.split(named.ecosystem === 'Maven' ? ':' : '/');
  try {
    return new PackageURL(
      TYPE_NAMES[named.ecosystem][0],
      parts.slice(0, -1).join('/'),
      parts.at(-1) ?? '',
    ).toString();
  } catch {
    return undefined;
  }
}
