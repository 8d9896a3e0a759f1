import type { EcosystemName } from '../model/findings';
import { purlLibrary } from '../base/lazyLibraries';
import { ECOSYSTEMS, findEcosystem } from '.';

/** What package URLs, OSV and scanners call each ecosystem and its package managers. */
const BY_SPELLING = new Map(
  ECOSYSTEMS.flatMap(({ name, purlType, scannerNames }) =>
    [name.toLowerCase(), purlType, ...scannerNames].map((word) => [word, name] as const),
  ),
);

/** OSV's name may have a suffix, as in `Packagist:URL`. */
export function reportedEcosystem(word: string | undefined): EcosystemName | undefined {
  return BY_SPELLING.get(word?.split(':')[0]?.toLowerCase() ?? '');
}

export interface Package {
  readonly name?: string;
  readonly version?: string;
  readonly ecosystem?: EcosystemName;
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

/** Undefined for an ecosystem that is not read, and for a name that is not whole, as Maven's without a group. */
export function packageUrl(
  { ecosystem, name, version }: { ecosystem?: EcosystemName | null; name: string; version?: string | null },
  type = findEcosystem(ecosystem)?.purlType,
): string | undefined {
  const parts = name.split(groupSeparator(ecosystem));
  const { PackageURL } = purlLibrary();
  try {
    return type && new PackageURL(type, parts.slice(0, -1).join('/'), parts.at(-1) ?? '', version).toString();
  } catch {
    return undefined;
  }
}

function groupSeparator(ecosystem: EcosystemName | null | undefined): string {
  return findEcosystem(ecosystem)?.names.groupSeparator ?? '/';
}

export function qualifiedName(
  ecosystem: EcosystemName | undefined,
  group: string | undefined,
  name: string,
): string {
  const prefix = group ? group + groupSeparator(ecosystem) : '';
  return name.startsWith(prefix) ? name : prefix + name;
}

/** Splits `name@version`. The `@` of an npm scope is part of the name. */
export function splitPackage(text: string): Package {
  const at = text.lastIndexOf('@');
  return at > 0 ? { name: text.slice(0, at), version: text.slice(at + 1) || undefined } : { name: text };
}
