import { uniqBy } from 'es-toolkit';
import type { Problem } from './problems';

/** Collects what a call reports. Pass `onNotice` and `onSkipped` among the call's options. */
export class Notices {
  private readonly reported: Problem[] = [];
  private skipped: Problem<'records-skipped'> | undefined;

  readonly onNotice = (problem: Problem): void => {
    this.reported.push(problem);
  };

  readonly onSkipped = (reason: string): void => {
    const { amount = 0, first = reason } = this.skipped ?? {};
    this.skipped = { code: 'records-skipped', severity: 'warning', amount: amount + 1, first };
  };

  /** Each once, although every page of a list may repeat it. */
  get problems(): Problem[] {
    const distinct = uniqBy(this.reported, (problem) => JSON.stringify(problem));
    return this.skipped ? [...distinct, this.skipped] : distinct;
  }
}
