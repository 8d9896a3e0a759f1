import { isEqual, once } from 'es-toolkit';
import type { Comparison, NewSuppression, WhyNew } from '../../model/comparison';
import { LensError } from '../../base/errors';
import { isCounted, type RatedFinding } from '../../model/findings';
import { describeProblem } from '../../model/problems';
import { scan } from '../pipeline';
import { selectFindings } from '../policy/select';
import type { Snapshot } from '../snapshot';
import { applyIgnoreFiles } from '../steps';
import { traceFindings } from './counterparts';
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

  const traced = traceFindings(then, now);
  const [decisionThen, decisionNow] = [decisionFinder(earlier), decisionFinder(current)];

  const added = new Map<string, WhyNew>();
  const suppressed = new Set<string>();
  const notAtMergeBase: RatedFinding[] = [];
  for (const rated of current.findings) {
    const id = rated.id;
    const wasThere = traced.has(rated);
    const counterpart = traced.get(rated)?.counterpart;
    if (rated.suppressed !== null) {
      if (counterpart?.suppressed && counterpart.usage.dev && rated.usage.dev === false) {
        // The decision was about a development tool. Only a new one can cover production.
        if (isEqual(decisionThen(counterpart), decisionNow(rated))) {
          added.set(id, 'in-production');
        } else {
          suppressed.add(id);
        }
      } else if (counterpart ? isCounted(counterpart) : !wasThere && untracked.whyNew(rated)) {
        suppressed.add(id);
      }
    } else if (counterpart && isCounted(rated) && counterpart.suppressed !== null) {
      added.set(id, 'unsuppressed');
    } else if (counterpart && isCounted(rated) && !matchedIds.has(counterpart.id)) {
      added.set(id, 'added');
    } else if (!counterpart && isCounted(rated)) {
      const why = wasThere ? undefined : untracked.whyNew(rated);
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

  const continued = new Set([...traced.values()].map(({ counterpart }) => counterpart?.id));
  const amount = [...added.values()].filter((why) => why === 'unknown').length;
  return {
    ref: mergeBase.ref,
    added,
    suppressed,
    newSuppressions: current.findings
      .filter(({ id }) => suppressed.has(id))
      .map((finding) => ({ finding, ...decisionNow(finding) })),
    fixed: fixedFindings(
      matchedThen.filter((rated) => !continued.has(rated.id)),
      now,
      files,
    ),
    problems: amount > 0 ? [{ code: 'age-unknown', severity: 'note', amount }] : [],
  };
}

function decisionFinder({
  review,
  options,
}: Snapshot): (finding: RatedFinding) => Omit<NewSuppression, 'finding'> {
  const matcher = once(() => new EntryMatcher(review.entries, options.roots, options.policies));
  return (finding) => {
    // Without an entry, the report itself marks it as suppressed.
    const entry = matcher()
      .entriesFor(finding)
      .find(({ needsReview }) => !needsReview);
    return { reason: entry ? entry.reason : finding.suppressed, expires: entry?.expires ?? null };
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
