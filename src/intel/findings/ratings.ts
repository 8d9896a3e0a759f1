import { isDeepStrictEqual } from 'node:util';
import { type Answer, isLoading, type SourceProblem } from '../../core/answer';
import { idsOf, type LocatedFinding, type RatedFinding } from '../../core/findings';
import { isFailure } from '../../core/problems';
import { canonicalId, isCveId, isOsvId } from '../../core/ids';
import { type Scoring } from '../../core/models';
import { mergeSourceProblems, verdictProblems } from '../../core/sourceProblems';
import { assess, assessAnswer, type Assessment, UNKNOWN, worstFirst, worstOf } from '../../core/verdict';
import type { Engine } from '../engine';
import type { LookUpOptions } from '../lookUp/idLookUp';
import { inSlices, sortInSlices } from '../slices';

/** The first look-up is small, so that the top of a long list settles first. The later ones double. */
const FIRST_BATCH = 100;
const LARGEST_BATCH = 2000;

/** How long a batch waits for its slowest source before what has arrived is shown. */
const TIMEOUT_MS = 1500;

const UNCHECKED: Assessment = { ...UNKNOWN, exploitationChecked: false };

/** The little that is kept of an answer: whole records for a long list would fill the memory. */
interface Rating {
  readonly assessment: Assessment;
  readonly aliases: readonly string[] | undefined;
  readonly problems: readonly SourceProblem[];
}

export interface RatedList {
  /** Worst first. */
  readonly findings: readonly RatedFinding[];
  /** One for each source that failed, among those that verdicts rest on. */
  readonly problems: readonly SourceProblem[];
  /** Some of the ids have not been answered yet. */
  readonly isProvisional: boolean;
}

function isMalware(id: string): boolean {
  return id.startsWith('MAL-');
}

/** The ids that decide a finding's verdict: its CVEs, or else the advisories that may have one. */
export function decidingIds(finding: LocatedFinding): string[] {
  const ids = idsOf(finding).map(canonicalId);
  const cves = ids.filter(isCveId);
  return cves.length > 0 || ids.some(isMalware) ? cves : ids.filter(isOsvId);
}

function ratingOf(answer: Answer, scoring: Scoring): Rating {
  const { records, problems, advisory } = answer;
  const assessment = assessAnswer(answer, scoring);
  const withoutCve = problems.some(isFailure) ? UNCHECKED : UNKNOWN;
  return {
    assessment: records.length > 0 || assessment.verdict === 'exploited' ? assessment : withoutCve,
    aliases: advisory?.aliases,
    problems: verdictProblems([answer], scoring),
  };
}

/** By the score that a service gives the finding itself. That alone can make it Likely, but never Unlikely. */
function byOwnScore({ finding }: LocatedFinding, scoring: Scoring): Assessment {
  const scores = Object.fromEntries(
    Object.entries(finding.scores ?? {}).map(([model, score]) => [model, { score }]),
  );
  return assess({ identifier: '', scores, cve_lens: { missing: ['kev'] } }, scoring);
}

/** The verdicts on the ids of a list of findings. It can rate the list at any time, by what it has learned so far. */
export class Ratings {
  private readonly known = new Map<string, Rating>();
  /** The known ids that need no new look-up. */
  private readonly current = new Set<string>();
  private batchSize = FIRST_BATCH;

  /** For another list, whose look-ups are not to wait for this one's. */
  copy(): Ratings {
    const copy = new Ratings();
    for (const [id, rating] of this.known) {
      copy.known.set(id, rating);
      if (this.current.has(id) && !rating.problems.some(isLoading)) {
        copy.current.add(id);
      }
    }
    return copy;
  }

  aliasesOf(id: string): readonly string[] | undefined {
    return this.known.get(id)?.aliases;
  }

  /** Marks these ids, or all, to be looked up again. Until then their last rating stands. */
  expire(ids?: Iterable<string>): void {
    for (const id of ids ?? []) {
      this.current.delete(id);
    }
    if (!ids) {
      this.current.clear();
    }
  }

  /** Takes in answers. Returns what they changed. */
  async learn(answers: Iterable<Answer>, scoring: Scoring): Promise<{ verdicts: boolean; aliases: boolean }> {
    const changed = { verdicts: false, aliases: false };
    for await (const answer of inSlices(answers)) {
      const [before, rating] = [this.known.get(answer.id), ratingOf(answer, scoring)];
      changed.verdicts ||= !isDeepStrictEqual(before, rating);
      changed.aliases ||= !isDeepStrictEqual(before?.aliases, rating.aliases);
      this.known.set(answer.id, rating);
    }
    return changed;
  }

  /**
   * Looks up the next few ids that need it, in the order of the findings, and calls `onChange` as
   * their ratings change. Returns false when there were none left.
   */
  async refine(
    engine: Engine,
    findings: readonly LocatedFinding[],
    scoring: Scoring,
    { signal, onChange }: { signal?: AbortSignal; onChange?: (changed: { aliases: boolean }) => void },
  ): Promise<boolean> {
    const ids = await this.nextBatch(findings);
    const lookUp = async (options: LookUpOptions): Promise<void> => {
      const answers = await engine.lookUp(ids, { ...options, signal });
      const changed = await this.learn(answers.values(), scoring);
      if (changed.verdicts) {
        onChange?.(changed);
      }
    };
    // Marked first, so that an `expire` during the look-up holds.
    ids.forEach((id) => this.current.add(id));
    try {
      await lookUp({ timeoutMs: TIMEOUT_MS });
      if (ids.some((id) => this.known.get(id)?.problems.some(isLoading))) {
        await lookUp({});
      }
    } catch (error) {
      this.expire(ids);
      throw error;
    }
    return ids.length > 0;
  }

  async rate(findings: readonly LocatedFinding[], scoring: Scoring): Promise<RatedList> {
    const rated: RatedFinding[] = [];
    const problems: SourceProblem[] = [];
    let isProvisional = false;
    for await (const finding of inSlices(findings)) {
      const ratings = decidingIds(finding).map((id) => this.known.get(id));
      problems.push(
        ...ratings.flatMap((rating) => rating?.problems ?? []).filter((each) => !isLoading(each)),
      );
      isProvisional ||= ratings.some((rating) => !rating || rating.problems.some(isLoading));
      rated.push({ ...finding, assessment: assessFinding(finding, ratings, scoring) });
    }
    const sorted = await sortInSlices(rated, (a, b) => worstFirst(a.assessment, b.assessment));
    return { findings: sorted, problems: mergeSourceProblems(problems), isProvisional };
  }

  private async nextBatch(findings: readonly LocatedFinding[]): Promise<string[]> {
    const ids = new Set<string>();
    for await (const finding of inSlices(findings)) {
      decidingIds(finding)
        .filter((id) => !this.current.has(id))
        .forEach((id) => ids.add(id));
      if (ids.size >= this.batchSize) {
        this.batchSize = Math.min(this.batchSize * 2, LARGEST_BATCH);
        break;
      }
    }
    return [...ids];
  }
}

function assessFinding(
  finding: LocatedFinding,
  ratings: (Rating | undefined)[],
  scoring: Scoring,
): Assessment {
  const malware = [finding.finding.vendor_issue_id ?? '', ...finding.aliases].find(isMalware);
  if (malware) {
    return assessAnswer({ id: malware, records: [], problems: [] }, scoring);
  }
  const assessments = ratings.map((rating) => rating?.assessment ?? UNCHECKED);
  const exploitationChecked = assessments.every((each) => each.exploitationChecked);
  const isUnscored = assessments.length === 0 || assessments.some(({ score }) => !score);
  const own = isUnscored && finding.origin === 'service' ? byOwnScore(finding, scoring) : undefined;
  const worst = worstOf(own?.score ? [...assessments, own] : assessments);
  return worst.verdict === 'exploited' || worst.exploitationChecked === exploitationChecked
    ? worst
    : { ...worst, exploitationChecked };
}
