import path from 'node:path';
import type { Scoring } from '../model/models';
import type { PolicyFile } from '../model/policy';
import { EntryMatcher } from '../suppressions/entryMatcher';
import { type FilesReview, type PathSource, reviewPaths } from '../suppressions/paths';
import { ignoreFileHome } from '../suppressions/scanners';
import type { FindOptions } from '../workspace/findFiles';

/** Reviews the ignore files at these PATHs, against the policy and the dependency files too. Sends no package name. */
export async function reviewSuppressions(
  source: PathSource,
  paths: readonly string[],
  options: Scoring & FindOptions & { readonly policies?: readonly PolicyFile[] },
): Promise<FilesReview> {
  const review = await reviewPaths(source, paths, options);
  const roots = paths.map((given) => path.resolve(given));
  const matcher = new EntryMatcher(review.entries, roots, options.policies);
  const marked = review.entries.filter(({ entry }) => entry.developmentOnly?.length);
  const folders = [...new Set(marked.map(({ entry }) => ignoreFileHome(entry)))];
  const inventory =
    folders.length > 0
      ? await (await import('../inventory/paths')).inventoryOfPaths(folders, options)
      : undefined;
  return { ...review, entries: matcher.reviewed(matcher.objectionsFrom(inventory?.packages ?? [])) };
}
