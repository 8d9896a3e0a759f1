import { LensError } from '../../core/errors';
import { count, formatNumber, truncate } from '../../core/wording';

const MAX_NAMED = 20;
/** Past this, an input that is mostly bad is refused without reading the rest. */
const ENOUGH_TO_JUDGE = 100_000;

/** Counts the parts of an input that are no CVE records, and names the first. */
export class Skipped {
  private total = 0;
  private readonly named: string[] = [];

  /** @param input As the subject of a sentence. */
  constructor(
    private readonly input: string,
    private readonly unit: 'line' | 'record',
  ) {}

  /** @param good The records read so far. */
  add(position: number, problem: string, good: number): void {
    if (++this.total <= MAX_NAMED) {
      this.named.push(`${this.unit} ${position}: ${truncate(problem, 200)}`);
    }
    if (this.total > ENOUGH_TO_JUDGE) {
      this.refuseIfMostly(good);
    }
  }

  refuseIfMostly(good: number): void {
    if (this.total > good) {
      const share = `${formatNumber(this.total)} of ${count(this.total + good, this.unit)}`;
      const advice = this.unit === 'line' ? ' A bulk file is JSON Lines, with one record a line.' : '';
      throw new LensError(
        'bad-input',
        `${this.input} was refused: ${share} can't be read as a CVE record (${this.named[0] ?? ''}).${advice}`,
      );
    }
  }

  sentences(): string[] {
    const rest = this.total > MAX_NAMED ? ` The first ${MAX_NAMED} follow.` : '';
    return this.total === 0
      ? []
      : [
          `${this.input} has ${count(this.total, `bad ${this.unit}`)}.${rest}`,
          ...this.named.map((each) => `Skipped ${each}.`),
        ];
  }
}
