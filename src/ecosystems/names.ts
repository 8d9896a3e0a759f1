import type { EcosystemName } from '../model/findings';
import { findEcosystem } from '.';

/** Two names are of one package when their keys are equal. */
export function packageNameKey(ecosystem: EcosystemName | null, name: string): string {
  return findEcosystem(ecosystem)?.names.key?.(name) ?? name;
}

/** The keys under which advisories may list a package. */
export function advisoryKeys(ecosystem: EcosystemName, name: string): string[] {
  const short = findEcosystem(ecosystem)?.names.shortKey?.(name);
  return [packageNameKey(ecosystem, name), ...(short ? [short] : [])];
}

/** The name without its group, where some scanners leave that out, as they do Maven's. */
export function nameWithoutGroup(ecosystem: EcosystemName | null | undefined, name: string): string {
  const separator = findEcosystem(ecosystem)?.names.groupSeparator;
  return separator ? name.slice(name.lastIndexOf(separator) + 1) : name;
}
