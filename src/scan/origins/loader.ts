import { errorMessage, LensError } from '../../base/errors';
import { Task } from '../../base/task';
import { type Contribution, markedStale, NOTHING, type Origin, type OriginInput } from './origin';

/** Loads one origin apart from the others, so that a slow one delays no other. */
export class OriginLoader {
  contribution = NOTHING;
  readonly task: Task;
  private lastGood = NOTHING;

  /** @param onChange Called when loading ends, and when there is a preview. */
  constructor(
    readonly origin: Origin,
    getInput: () => Promise<Pick<OriginInput, 'options' | 'files' | 'reader'>>,
    onChange: () => void,
  ) {
    const onPreview = (first: Contribution): void => {
      if (this.lastGood === NOTHING) {
        this.contribution = first;
        onChange();
      }
    };
    this.task = new Task(
      async (signal) => {
        const loaded = await origin.load({ ...(await getInput()), signal, onPreview });
        signal.throwIfAborted();
        [this.contribution, this.lastGood] = [loaded, loaded];
      },
      (error) => this.fail(error),
      onChange,
    );
  }

  private fail(error: unknown): void {
    const { title } = this.origin;
    const kind = error instanceof LensError ? error.kind : undefined;
    this.contribution = {
      ...this.lastGood,
      findings: markedStale(
        this.lastGood.findings,
        `The ${title} can't be checked now. This is an older result.`,
      ),
      problems: [{ code: 'origin-failed', severity: 'error', title, cause: errorMessage(error), kind }],
    };
  }
}
