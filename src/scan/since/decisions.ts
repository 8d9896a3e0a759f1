import { memoize } from 'es-toolkit';
import { indexBy } from '../../base/lists';
import type { NewSuppression } from '../../model/comparison';
import { isCounted, type RatedFinding } from '../../model/findings';
import { EntryMatcher } from '../../suppressions/entryMatcher';
import type { Snapshot } from '../snapshot';
import { sharesId, toOccurrence } from './occurrences';

/** What suppresses a finding, and in which ignore file. */
type Decision = NewSuppression & { readonly file?: string };

/** Tells what a change has done to the decision that suppresses a finding. */
export class DecisionChanges {
  private readonly decisionThen: (finding: RatedFinding) => Decision;
  private readonly decisionNow: (finding: RatedFinding) => Decision;
  private readonly suppressedThen: Map<string, RatedFinding[]>;

  constructor(earlier: Snapshot, current: Snapshot) {
    this.decisionThen = decisionFinder(earlier);
    this.decisionNow = decisionFinder(current);
    this.suppressedThen = indexBy(earlier.findings, (each) =>
      each.suppressed === null ? [] : [toOccurrence(each).name],
    );
  }

  /**
   * Undefined if there is nothing to review.
   * @param counterpart The finding at the merge base, unless it is new.
   */
  classify(rated: RatedFinding, counterpart?: RatedFinding): NewSuppression | 'in-production' | undefined {
    if (counterpart?.suppressed === null) {
      return isCounted(counterpart) ? this.decisionNow(rated) : undefined;
    }
    const now = this.decisionNow(rated);
    const before = counterpart ? [this.decisionThen(counterpart)] : this.otherCopies(now);
    // The decision was about a development tool. Only a new one can cover production.
    if (rated.usage.dev === false && before.every(({ finding }) => finding.usage.dev)) {
      const isSame = before.some(({ reason, expires }) => reason === now.reason && expires === now.expires);
      return isSame ? 'in-production' : now;
    }
    const isExtended = before.some(({ expires }) => expires && (!now.expires || now.expires > expires));
    return !counterpart || isExtended ? now : undefined;
  }

  /** What the same ignore file had decided on this advisory and package. */
  private otherCopies({ finding, file }: Decision): Decision[] {
    return (this.suppressedThen.get(toOccurrence(finding).name) ?? [])
      .filter((each) => sharesId(each, finding))
      .map(this.decisionThen)
      .filter((each) => each.file === file);
  }
}

function decisionFinder({ review, options }: Snapshot): (finding: RatedFinding) => Decision {
  const matcher = new EntryMatcher(review.entries, options.roots, options.policies);
  return memoize((finding: RatedFinding) => {
    const [entry] = matcher.countingEntries(finding);
    // Without an entry, the report itself marks it as suppressed.
    const { reason = finding.suppressed, expires = null, file } = entry ?? {};
    return { finding, reason, expires, file };
  });
}
