import path from 'node:path';
import { findPolicy, type PolicyFile } from '../model/policy';
import { combinePolicies } from '../scan/policy/apply';
import { loadPolicies } from '../scan/policy/load';
import type { SharedOptions } from './options';

/**
 * Adds what the policy files of these PATHs say, unless that is done. A flag wins over them, except that
 * lists add up. Fails with a `LensError` for one that is invalid.
 */
export async function withPolicies<Options extends SharedOptions>(
  options: Options,
  paths: readonly string[],
  chosen?: readonly PolicyFile[],
): Promise<Options> {
  if (options.policies) {
    return options;
  }
  const places = paths.map((given) => path.resolve(given));
  const found = chosen ?? (await loadPolicies(places, process.cwd()));
  const rulesAll = found.length === 1 && !hasUnruledPath(found, places);
  const policies = found.map((policy) => ({ ...policy, rulesAll }));
  const { exclude, privatePackages, likelyThreshold, maxAgeDays } = combinePolicies(policies);
  return {
    ...options,
    policies,
    exclude: [...(options.exclude ?? []), ...exclude],
    privatePackages: [...(options.privatePackages ?? []), ...privatePackages],
    likelyThreshold: (options.hasThresholdFlag ? undefined : likelyThreshold) ?? options.likelyThreshold,
    maxAgeDays: options.maxAgeDays ?? maxAgeDays,
  };
}

export function hasUnruledPath(policies: readonly PolicyFile[], places: readonly string[]): boolean {
  return places.some((place) => !findPolicy(policies, path.join(place, path.sep)));
}
