import type { Ecosystem } from '../../model/findings';
import { purlLibrary } from '../../base/lazyLibraries';

/** What package URLs, OSV, Trivy, Grype and Snyk call each ecosystem and its package managers. */
const SPELLINGS: readonly (readonly [Ecosystem, string])[] = [
  ['npm', 'npm yarn pnpm bun node-pkg'],
  ['PyPI', 'pypi pip pipenv poetry uv python python-pkg'],
  ['Go', 'go golang gomod gomodules golangdep govendor gobinary go-module'],
  ['crates.io', 'crates.io cargo rust-crate rustbinary'],
  ['Maven', 'maven pom gradle sbt jar java-archive'],
  ['RubyGems', 'rubygems gem gemspec bundler'],
  ['Packagist', 'packagist composer composer-vendor php-composer'],
  ['NuGet', 'nuget paket dotnet dotnet-core packages-props'],
  ['GitHub Actions', 'githubactions github-action'],
];

const ECOSYSTEMS = new Map(
  SPELLINGS.flatMap(([ecosystem, words]) => words.split(' ').map((word) => [word, ecosystem] as const)),
);

/** OSV's name may have a suffix, as in `Packagist:URL`. */
export function reportedEcosystem(word: string | undefined): Ecosystem | undefined {
  return ECOSYSTEMS.get(word?.split(':')[0]?.toLowerCase() ?? '');
}

export interface Package {
  readonly name?: string;
  readonly version?: string;
  readonly ecosystem?: Ecosystem;
  readonly purl?: string;
}

/** The package of a package URL, named as its ecosystem's lockfiles name it. */
export function packageOfPurl(purl: string | undefined): Package | undefined {
  if (!purl?.startsWith('pkg:')) {
    return undefined;
  }
  try {
    const { type, namespace, name, version } = purlLibrary().PackageURL.fromString(purl);
    const ecosystem = reportedEcosystem(type);
    // An operating system's package has the distribution as its namespace.
    return { name: ecosystem ? qualifiedName(ecosystem, namespace, name) : name, version, ecosystem, purl };
  } catch {
    return undefined;
  }
}

export function qualifiedName(
  ecosystem: Ecosystem | undefined,
  group: string | undefined,
  name: string,
): string {
  const prefix = group ? group + (ecosystem === 'Maven' ? ':' : '/') : '';
  return name.startsWith(prefix) ? name : prefix + name;
}

/** Splits `name@version`. The `@` of an npm scope is part of the name. */
export function splitPackage(text: string): Package {
  const at = text.lastIndexOf('@');
  return at > 0 ? { name: text.slice(0, at), version: text.slice(at + 1) || undefined } : { name: text };
}
