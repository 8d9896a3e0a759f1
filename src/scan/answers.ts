import { isEqual } from 'es-toolkit';
import { type Answer, isLoading } from '../model/answer';
import { decidingIds, type LocatedFinding } from '../model/findings';
import { isFailure } from '../model/problems';
import type { ScanHost } from './host';

/** A live list asks about its top first, so that this settles first. Later batches double. */
const FIRST_BATCH = 100;
const LARGEST_BATCH = 2000;

/** How long a live list waits for its slowest source before it shows what has arrived. */
const TIMEOUT_MS = 1500;

export interface AnswerOptions {
  readonly depth: 'aliases' | 'verdict' | 'summary';
  /** Someone is watching, so partial answers are worth showing. */
  readonly isLive: boolean;
}

export function isAnswerPending(answer: Answer | undefined): boolean {
  return !answer || answer.problems.some((problem) => isLoading(problem) && isFailure(problem));
}

/** What is known of the ids of a list of findings. */
export class FindingAnswers {
  aliases: ReadonlyMap<string, readonly string[]> = new Map();
  /** The ids that need no new look-up, including those that are being looked up. */
  private readonly requested = new Set<string>();
  private batchSize = FIRST_BATCH;

  constructor(
    private readonly host: Pick<ScanHost, 'lookUp'>,
    private readonly onChange?: () => void,
    /** Each change makes a new map, so that a step can tell whether its input has changed. */
    public all: ReadonlyMap<string, Answer> = new Map(),
  ) {}

  /** Marks these ids, or all, to be looked up again. Until then their last answer is used. */
  expire(ids?: readonly string[]): void {
    if (ids) {
      ids.forEach((id) => this.requested.delete(id));
    } else {
      this.requested.clear();
    }
  }

  /** The next ids to look up, in the order of the findings. Empty when none is left. */
  nextIds(findings: readonly LocatedFinding[], isWanted: (id: string) => boolean, isLive: boolean): string[] {
    const ids = new Set<string>();
    for (const finding of findings) {
      for (const id of decidingIds(finding)) {
        if (!this.requested.has(id) && isWanted(id)) {
          ids.add(id);
        }
      }
      if (isLive && ids.size >= this.batchSize) {
        this.batchSize = Math.min(this.batchSize * 2, LARGEST_BATCH);
        break;
      }
    }
    return [...ids];
  }

  pendingIds(findings: readonly LocatedFinding[]): string[] {
    return [...new Set(findings.flatMap(decidingIds))].filter((id) => isAnswerPending(this.all.get(id)));
  }

  async fetch(ids: readonly string[], { depth, isLive }: AnswerOptions): Promise<void> {
    // Marked first, so that an `expire` during the look-up is not lost.
    ids.forEach((id) => this.requested.add(id));
    try {
      this.store(await this.host.lookUp(ids, { depth, timeoutMs: isLive ? TIMEOUT_MS : undefined }));
      const pending = isLive ? ids.filter((id) => isAnswerPending(this.all.get(id))) : [];
      this.store(pending.length > 0 ? await this.host.lookUp(pending, { depth }) : []);
    } catch (error) {
      this.expire(ids);
      throw error;
    }
  }

  private store(answers: readonly Answer[]): void {
    const changed = answers.filter((answer) => !isEqual(answer, this.all.get(answer.id)));
    const newAliases = changed
      .map(({ id, advisory }) => [id, advisory?.aliases ?? []] as const)
      .filter(([id, aliases]) => !isEqual(aliases, this.aliases.get(id) ?? []));
    if (newAliases.length > 0) {
      this.aliases = new Map([...this.aliases, ...newAliases]);
    }
    if (changed.length > 0) {
      this.all = new Map([...this.all, ...changed.map((answer) => [answer.id, answer] as const)]);
      this.onChange?.();
    }
  }
}
