import path from 'node:path';
import type { RatedFinding } from '../../model/findings';
import type { Problem } from '../../model/problems';
import { lowestFailOn, reachesFailOn } from '../../scan/policy/gate';
import type { MergeBaseFiles } from '../../scan/since/mergeBaseFiles';
import { hasUnruledPath, withPolicies } from '../policy';
import type { ListOptions } from './options';

/** The rules that `check` or `findings` runs under, from its flags and the policy files. */
export interface Rules {
  /** With several policies, its `failOn` is the lowest of theirs. */
  readonly options: ListOptions;
  /** Whether a finding at that verdict or above fails under its own policy. */
  readonly fails: (rated: RatedFinding) => boolean;
  /** Null stands for the queries of the policies. */
  readonly query: string | null;
  readonly mergeBase?: MergeBaseFiles;
  /** How a change has edited the policy files. */
  readonly policyChanges: readonly Problem[];
}

/** @param isCheck `findings` is a plain list, which only its own flags narrow or make a gate. */
export async function loadRules(
  paths: readonly string[],
  given: ListOptions,
  isCheck: boolean,
): Promise<Rules> {
  const places = paths.map((each) => path.resolve(each));
  const { options, ...since } = await loadOptions(places, given);
  const { policies = [] } = options;
  const followsPolicy = isCheck && given.failOn === undefined;
  return {
    ...since,
    options: followsPolicy
      ? { ...options, failOn: lowestFailOn(policies, hasUnruledPath(policies, places)) }
      : options,
    fails: (rated) => !followsPolicy || reachesFailOn(policies, rated),
    query: given.query ?? (isCheck ? null : ''),
  };
}

async function loadOptions(
  places: readonly string[],
  given: ListOptions,
): Promise<Pick<Rules, 'options' | 'mergeBase' | 'policyChanges'>> {
  if (given.since === undefined) {
    return { options: await withPolicies(given, places), policyChanges: [] };
  }
  const mergeBase = await (
    await import('../../scan/since/mergeBaseFiles')
  ).MergeBaseFiles.open(places, given.since);
  const { loadPoliciesInForce } = await import('../../scan/since/policies');
  const { policies, privatePackages, problems } = await loadPoliciesInForce(mergeBase, places, process.cwd());
  const withNames = { ...given, privatePackages: [...(given.privatePackages ?? []), ...privatePackages] };
  return { options: await withPolicies(withNames, places, policies), mergeBase, policyChanges: problems };
}
