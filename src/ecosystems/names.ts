import type { EcosystemName } from '../model/findings';
import { findEcosystem } from '.';

/** Two names are of one package when their keys are equal. */
export function packageNameKey(ecosystem: EcosystemName | null, name: string): string {
  return findEcosystem(ecosystem)?.names.key?.(name) ?? name;
}

/** The name without its group, where some scanners leave that out, as they do Maven's. */
export function nameWithoutGroup(ecosystem: EcosystemName | null | undefined, name: string): string {
  const separator = findEcosystem(ecosystem)?.names.groupSeparator;
  return separator ? name.slice(name.lastIndexOf(separator) + 1) : name;
}
