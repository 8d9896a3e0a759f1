import path from 'node:path';
import { minBy } from 'es-toolkit';
import type { PolicyFile } from '../../model/policy';

/** The settings that a flag, the editor and a policy can all give. */
export interface PolicySettings {
  readonly exclude?: readonly string[];
  readonly privatePackages?: readonly string[];
  readonly likelyThreshold?: number;
  readonly maxAgeDays?: number;
}

/** One scan has one threshold and one age limit, so the strictest of several policies counts. */
export function combinePolicies(
  policies: readonly PolicyFile[],
): PolicySettings & Required<Pick<PolicySettings, 'exclude' | 'privatePackages'>> {
  const lowest = (key: 'likelyThreshold' | 'maxAgeDays'): number | undefined =>
    minBy(
      policies.flatMap((policy) => policy[key] ?? []),
      Number,
    );
  return {
    exclude: policies.flatMap((policy) => anchorGlobs(policy, policy.exclude)),
    privatePackages: policies.flatMap((policy) => policy.private ?? []),
    likelyThreshold: lowest('likelyThreshold'),
    maxAgeDays: lowest('maxAgeDays'),
  };
}

/** A policy's globs as absolute ones. As with `--exclude`, a plain name matches at any depth. */
export function anchorGlobs({ file }: PolicyFile, globs: readonly string[] = []): string[] {
  return globs.map((glob) =>
    path.join(path.dirname(file), /^[^\\/]+[\\/]?$/.test(glob.trim()) ? '**' : '', glob.trim()),
  );
}
