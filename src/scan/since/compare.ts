import type { Comparison, NewSuppression, WhyNew } from '../../model/comparison';
import { LensError } from '../../base/errors';
import { isCounted, type RatedFinding } from '../../model/findings';
import { describeProblem } from '../../model/problems';
import { scan } from '../pipeline';
import { selectFindings } from '../policy/select';
import type { Snapshot } from '../snapshot';
import { applyIgnoreFiles } from '../steps';
import { traceFindings } from './counterparts';
import { DecisionChanges } from './decisions';
import { fixedFindings } from './fixed';
import { reviewAt } from './ignoreFiles';
import { Occurrences } from './occurrences';
import { MergeBaseFiles } from './mergeBaseFiles';
import { UntrackedInputs } from './untracked';
import { withEarlierUsage } from './usage';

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
  const traced = traceFindings(then, now);
  const matchedThen = (await selectFindings(withEarlierUsage(earlier, traced, mergeBase), query)).findings;
  const matchedIds = new Set(matchedThen.map((finding) => finding.id));
  const decisions = new DecisionChanges(earlier, current);

  const added = new Map<string, WhyNew>();
  const newSuppressions: NewSuppression[] = [];
  const notAtMergeBase: RatedFinding[] = [];
  for (const rated of current.findings) {
    const counterpart = traced.get(rated)?.counterpart;
    const whyNew = traced.has(rated) ? undefined : untracked.whyNew(rated);
    if (rated.suppressed !== null) {
      const change = counterpart || whyNew ? decisions.classify(rated, counterpart) : undefined;
      if (change === 'in-production') {
        added.set(rated.id, change);
      } else if (change) {
        newSuppressions.push(change);
      }
    } else if (!isCounted(rated)) {
      continue;
    } else if (whyNew) {
      added.set(rated.id, whyNew);
    } else if (!counterpart) {
      notAtMergeBase.push(rated);
    } else if (counterpart.suppressed !== null) {
      added.set(rated.id, 'unsuppressed');
    } else if (!matchedIds.has(counterpart.id)) {
      added.set(rated.id, 'added');
    }
  }
  // Their packages were there, so the ignore files of that time tell whether they were suppressed.
  applyIgnoreFiles(notAtMergeBase, earlier.review, options)
    .filter((located) => located.suppressed !== null)
    .forEach((finding) => added.set(finding.id, 'unsuppressed'));

  const continued = new Set([...traced.values()].map(({ counterpart }) => counterpart?.id));
  const amount = [...added.values()].filter((why) => why === 'unknown').length;
  return {
    ref: mergeBase.ref,
    added,
    newSuppressions,
    fixed: fixedFindings(
      matchedThen.filter((rated) => !continued.has(rated.id)),
      now,
      files,
    ),
    problems: amount > 0 ? [{ code: 'age-unknown', severity: 'note', amount }] : [],
  };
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
