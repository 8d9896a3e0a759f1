import { union } from 'es-toolkit';
import type { PolicyFile } from '../../model/policy';
import type { Problem } from '../../model/problems';
import { loadPolicies, PolicyError } from '../policy/load';
import type { MergeBaseFiles } from './mergeBaseFiles';

export interface PoliciesInForce {
  readonly policies: readonly PolicyFile[];
  /** The names that the changed files call private, which are not sent either. */
  readonly privatePackages: readonly string[];
  /** How the files have changed. */
  readonly problems: readonly Problem[];
}

/** A change is judged by the policies at the merge base, so that it can't loosen its own gate. */
export async function loadPoliciesInForce(
  mergeBase: MergeBaseFiles,
  places: readonly string[],
  base: string | undefined,
): Promise<PoliciesInForce> {
  const now = await loadPolicies(places, base);
  const privatePackages = now.flatMap((policy) => policy.private ?? []);
  const repaired: Problem[] = [];
  const loadEarlier = (): Promise<PolicyFile[]> =>
    loadPolicies(places, base, mergeBase).catch((error: unknown) => {
      if (!(error instanceof PolicyError) || !now.some(({ file }) => file === error.file)) {
        throw error;
      }
      // Otherwise no change could repair the file.
      mergeBase.takeCurrent(error.file);
      repaired.push({ code: 'policy-repaired', severity: 'note', file: error.file });
      return loadEarlier();
    });
  const then = await loadEarlier();
  const problems = [...new Set([...then, ...now].map(({ file }) => file))].flatMap((file): Problem[] => {
    const [before, after] = [then, now].map((policies) => policies.find((policy) => policy.file === file));
    const changes = listChanges(before, after);
    return changes.length > 0
      ? [{ code: 'policy-changed', severity: 'note', file, changes, isNew: !before }]
      : [];
  });
  return { policies: then, privatePackages, problems: [...repaired, ...problems] };
}

function listChanges(before?: PolicyFile, after?: PolicyFile): Problem<'policy-changed'>['changes'] {
  const [from, to] = [listMembers(before), listMembers(after)];
  return union([...from.keys()], [...to.keys()])
    .filter((member) => from.get(member) !== to.get(member))
    .map((member) => ({ member, from: from.get(member), to: to.get(member) }));
}

/** Each rule's name, and its value as JSON. */
function listMembers(policy: PolicyFile | undefined): Map<string, string> {
  const rules = Object.entries({ ...policy, ...policy?.suppressions });
  return new Map(
    rules.flatMap(([name, value]) =>
      ['file', '$schema', 'suppressions'].includes(name) ? [] : [[name, JSON.stringify(value)]],
    ),
  );
}
