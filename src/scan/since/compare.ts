import type { Comparison, NewSuppression, WhyNew } from '../../model/comparison';
import { LensError } from '../../base/errors';
import { isCounted, type RatedFinding } from '../../model/findings';
import { describeProblem } from '../../model/problems';
import { scan } from '../pipeline';
import { selectFindings } from '../policy/select';
import type { Snapshot } from '../snapshot';
import { applyIgnoreFiles } from '../steps';
import { fixedFindings } from './fixed';
import { reviewAt } from './ignoreFiles';
import { Occurrences } from './occurrences';
import { MergeBaseFiles } from './mergeBaseFiles';
import { UntrackedInputs } from './untracked';
import { EntryMatcher } from '../../suppressions/entryMatcher';

/**
 * Scans the files at the merge base with a ref, and compares the two results.
 * Fails with a `LensError` if git can't give those files.
 * @param query A finding that did not match it then is new, and only one that did can be fixed.
 */
export async function compareSince(
  current: Snapshot,
  since: string | MergeBaseFiles,
  query: string | null = '',
): Promise<Comparison> {
  const { options, files } = current;
  const places = options.locations.map(({ path }) => path);
  const mergeBase = typeof since === 'string' ? await MergeBaseFiles.open(places, since) : since;
  const earlier = await scanMergeBase(mergeBase, current);
  const [then, now] = [new Occurrences(earlier), new Occurrences(current)];
  const untracked = new UntrackedInputs(mergeBase, then, now, files, options.locations);
  const matchedThen = (await selectFindings(earlier, query)).findings;
  const matchedIds = new Set(matchedThen.map((finding) => finding.id));

  const added = new Map<string, WhyNew>();
  const suppressed = new Set<string>();
  const notAtMergeBase: RatedFinding[] = [];
  for (const rated of current.findings) {
    const id = rated.id;
    const place = then.earlierPlaceOf(rated, now);
    const counterpart = place === undefined ? undefined : then.counterpartOf(rated, place);
    if (rated.suppressed !== null) {
      if (counterpart ? isCounted(counterpart) : place === undefined && untracked.whyNew(rated) === 'added') {
        suppressed.add(id);
      }
    } else if (counterpart && isCounted(rated) && counterpart.suppressed !== null) {
      added.set(id, 'unsuppressed');
    } else if (counterpart && isCounted(rated) && !matchedIds.has(counterpart.id)) {
      added.set(id, 'added');
    } else if (!counterpart && isCounted(rated)) {
      const why = place === undefined ? untracked.whyNew(rated) : undefined;
      if (why) {
        added.set(id, why);
      } else {
        notAtMergeBase.push(rated);
      }
    }
  }
  // Their packages were there, so the ignore files of that time tell whether they were suppressed.
  applyIgnoreFiles(notAtMergeBase, earlier.review, options)
    .filter((located) => located.suppressed !== null)
    .forEach((finding) => added.set(finding.id, 'unsuppressed'));

  const amount = [...added.values()].filter((why) => why === 'unknown').length;
  return {
    ref: mergeBase.ref,
    added,
    suppressed,
    newSuppressions: listNewSuppressions(current, suppressed),
    fixed: fixedFindings(matchedThen, then, now, files),
    problems: amount > 0 ? [{ code: 'age-unknown', severity: 'note', amount }] : [],
  };
}

function listNewSuppressions(
  { findings, review, options }: Snapshot,
  ids: ReadonlySet<string>,
): NewSuppression[] {
  const matcher = new EntryMatcher(ids.size > 0 ? review.entries : [], options.roots);
  return findings
    .filter(({ id }) => ids.has(id))
    .map((finding) => {
      // Without an entry, the report itself marks it as suppressed.
      const entry = matcher.entriesFor(finding).find(({ needsReview }) => !needsReview);
      return { finding, reason: entry ? entry.reason : finding.suppressed, expires: entry?.expires ?? null };
    });
}

async function scanMergeBase(mergeBase: MergeBaseFiles, current: Snapshot): Promise<Snapshot> {
  const { ports, options } = current;
  const host = { ...ports.host, reviewIgnoreFiles: () => reviewAt(mergeBase, current, ports.host) };
  const earlier = await scan(
    { ...ports, host, files: mergeBase },
    {
      ...options,
      usesService: false,
      privatePackages: current.inventory.privateNames ?? options.privatePackages,
    },
  );
  const failure = earlier.problems.find(({ code }) => code === 'origin-failed');
  if (failure) {
    throw new LensError('bad-input', `Cannot compare with the merge base. ${describeProblem(failure)}`);
  }
  return earlier;
}
