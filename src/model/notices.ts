import { uniqBy } from 'es-toolkit';
import type { Problem } from './problems';

/** Collects what a call reports. Pass `onNotice` among the call's options. */
export class Notices {
  private readonly reported: Problem[] = [];
  private skipped: Problem<'records-skipped'> | undefined;

  readonly onNotice = (problem: Problem): void => {
    if (problem.code === 'records-skipped') {
      this.skipped = { ...(this.skipped ?? problem), amount: (this.skipped?.amount ?? 0) + problem.amount };
    } else {
      this.reported.push(problem);
    }
  };

  /** Each once, although every page of a list may repeat it. */
  get problems(): Problem[] {
    const distinct = uniqBy(this.reported, (problem) => JSON.stringify(problem));
    return this.skipped ? [...distinct, this.skipped] : distinct;
  }
}
