import { oneLine } from '../core/escape';
import type { Progress } from '../core/intel';
import { SECOND } from '../core/time';

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
const LOG_MS = 5 * SECOND;

/** Progress on standard error: one line that is redrawn in a terminal, and a line now and then in a log. */
export class ProgressBar {
  private shownAt = process.stderr.isTTY ? 0 : Date.now();

  show({ message, done, total }: Progress): void {
    const { isTTY, columns } = process.stderr;
    // A step that can't be measured may send nothing further, so a terminal shows it at once.
    if (Date.now() - this.shownAt < (isTTY ? (total ? REDRAW_MS : 0) : LOG_MS)) {
      return;
    }
    this.shownAt = Date.now();
    const line = (done !== undefined && total ? bar(Math.min(1, done / total)) : '') + oneLine(message);
    process.stderr.write(isTTY ? `\r${line.slice(0, (columns || 80) - 1)}\x1b[K` : `${line}\n`);
  }

  clear(): void {
    if (process.stderr.isTTY) {
      process.stderr.write('\r\x1b[K');
    }
  }
}

function bar(share: number): string {
  const filled = '#'.repeat(Math.round(share * BAR_WIDTH));
  return `[${filled.padEnd(BAR_WIDTH, '-')}] ${String(Math.floor(share * 100)).padStart(3)}% `;
}
