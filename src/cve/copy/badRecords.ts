import { LensError } from '../../base/errors';
import type { Problem } from '../../model/problems';
import { count, formatNumber, truncate } from '../../model/wording';

const MAX_LISTED = 20;
/** Past this, an input that is mostly bad is refused without reading the rest. */
const MIN_RECORDS_TO_REFUSE = 100_000;

/** Counts the parts of an input that are no CVE records, and lists the first. */
export class BadRecords {
  private total = 0;
  private readonly listed: Problem<'sync-bad-record'>[] = [];

  /** @param input As the subject of a sentence. */
  constructor(
    private readonly input: string,
    private readonly unit: 'line' | 'record',
  ) {}

  /** @param good The records read so far. */
  add(position: number, cause: string, good: number): void {
    if (++this.total <= MAX_LISTED) {
      this.listed.push({
        code: 'sync-bad-record',
        severity: 'warning',
        place: `${this.unit} ${position}`,
        cause: truncate(cause, 200),
      });
    }
    if (this.total > MIN_RECORDS_TO_REFUSE) {
      this.refuseIfMostlyBad(good);
    }
  }

  refuseIfMostlyBad(good: number): void {
    if (this.total > good) {
      const share = `${formatNumber(this.total)} of ${count(this.total + good, this.unit)}`;
      const { place = '', cause = '' } = this.listed[0] ?? {};
      const advice = this.unit === 'line' ? ' A bulk file is JSON Lines, with one record per line.' : '';
      throw new LensError(
        'bad-input',
        `${this.input} was refused: ${share} can't be read as a CVE record (${place}: ${cause}).${advice}`,
      );
    }
  }

  problems(): Problem[] {
    const { input, unit, total: amount, listed } = this;
    return amount === 0
      ? []
      : [
          { code: 'sync-bad-records', severity: 'warning', input, unit, amount, listed: listed.length },
          ...listed,
        ];
  }
}
