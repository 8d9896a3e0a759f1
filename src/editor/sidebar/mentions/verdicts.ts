import type { SourceProblem } from '../../../model/answer';
import type { Scoring } from '../../../model/models';
import { isFailure } from '../../../model/problems';
import { mergeSourceProblems, verdictProblems } from '../../../cve/lookUp/sourceProblems';
import { UNCHECKED } from '../../../model/verdict';
import type { IdLookUp, LookUpOptions } from '../../../cve/lookUp/idLookUp';
import { inSlices } from '../../../base/slices';
import { listAnswer, type ListedCve, worstCveFirst } from '../listedCve';

/** The list is drawn again after each batch. */
const BATCH_SIZE = 200;

/** The verdicts on a changing set of ids. */
export class Verdicts {
  private readonly known = new Map<string, ListedCve & { readonly problems: readonly SourceProblem[] }>();
  /** The ids that need no new look-up. */
  private readonly current = new Set<string>();

  /** Marks these ids, or all, to be looked up again. Until then they keep their last verdict. */
  expire(ids: Iterable<string> = this.current): void {
    for (const id of ids) {
      this.current.delete(id);
    }
  }

  clear(): void {
    this.known.clear();
    this.current.clear();
  }

  /** Looks up what needs it: all that is stored first, then the rest by batches. Yields after each step. */
  async *refine(
    engine: IdLookUp,
    ids: readonly string[],
    scoring: Scoring,
    signal: AbortSignal,
  ): AsyncGenerator<void> {
    const learn = async (batch: readonly string[], options: LookUpOptions): Promise<void> => {
      const answers = await engine.lookUp(batch, { ...options, signal });
      signal.throwIfAborted();
      for (const answer of answers.values()) {
        this.known.set(answer.id, {
          ...listAnswer(answer, scoring),
          problems: options.storedOnly ? [] : verdictProblems([answer], scoring).filter(isFailure),
        });
      }
    };
    for (const batch of batches(ids.filter((id) => !this.known.has(id)))) {
      await learn(batch, { storedOnly: true });
    }
    yield;
    for (const batch of batches(ids.filter((id) => !this.current.has(id)))) {
      // Marked first, so that an `expire` during the look-up is not lost.
      batch.forEach((id) => this.current.add(id));
      await learn(batch, {}).catch((error: unknown) => {
        this.expire(batch);
        throw error;
      });
      yield;
    }
  }

  /** The ids worst first, and the problems that make their verdicts uncertain. */
  async rank(ids: readonly string[]): Promise<{ cves: ListedCve[]; problems: SourceProblem[] }> {
    const cves: ListedCve[] = [];
    const problems: SourceProblem[] = [];
    for await (const id of inSlices(ids)) {
      const known = this.known.get(id);
      cves.push(known ?? { id, assessment: UNCHECKED });
      problems.push(...(known?.problems ?? []));
    }
    return { cves: cves.sort(worstCveFirst), problems: mergeSourceProblems(problems) };
  }
}

function* batches(ids: readonly string[]): Generator<string[]> {
  for (let start = 0; start < ids.length; start += BATCH_SIZE) {
    yield ids.slice(start, start + BATCH_SIZE);
  }
}
