import type { Problem } from '../../model/problems';
import { entryKey } from '../../model/suppressions';
import { loadPolicies } from '../../scan/policy/load';
import { EntryMatcher } from '../../suppressions/entryMatcher';
import type { Review } from '../../suppressions/reviewed';
import { rootsOnDisk } from '../workspaceFiles';

/** Adds what the ignore files alone don't show: the policy's rules, and what the scan found against an entry. */
export async function completeReview(review: Review, scanProblems: readonly Problem[]): Promise<Review> {
  const roots = rootsOnDisk().map(({ uri }) => uri.fsPath);
  const byPlace = new Map(
    scanProblems.flatMap((problem) =>
      problem.code === 'entry-not-counted' ? [[entryKey(problem), problem.objection]] : [],
    ),
  );
  const objections = review.entries.flatMap((entry) => {
    const objection = byPlace.get(entryKey(entry));
    return objection ? [[entry, objection] as const] : [];
  });
  const matcher = new EntryMatcher(review.entries, roots, await loadPolicies(roots));
  return { ...review, entries: matcher.reviewed(new Map(objections)) };
}
