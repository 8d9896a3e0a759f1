import { oneLine } from '../base/escape';
import type { CallOptions, Progress } from '../model/intel';
import { SECOND } from '../base/time';
import { EXIT } from './exitStatus';
import { warn } from './output';

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
const LOG_MS = 5 * SECOND;

/** Progress on standard error: one line that is redrawn in a terminal, and a line now and then in a log. */
class ProgressBar {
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

/** Shows a progress bar, and lets Ctrl+C end the work cleanly. Undefined if it did. */
export async function withProgress<T>(
  ifCancelled: string,
  work: (options: CallOptions) => Promise<T>,
): Promise<T | undefined> {
  const bar = new ProgressBar();
  const controller = new AbortController();
  const stopListening = (): unknown => process.off('SIGINT', cancel).off('SIGTERM', cancel);
  const cancel = (): void => {
    controller.abort();
    // A second Ctrl+C ends the process. Exit handlers would do so now, if they saw no other listener.
    setImmediate(stopListening);
  };
  process.on('SIGINT', cancel).on('SIGTERM', cancel);
  try {
    return await work({ signal: controller.signal, onProgress: (progress) => bar.show(progress) }).finally(
      () => bar.clear(),
    );
  } catch (error) {
    if (!controller.signal.aborted) {
      throw error;
    }
    warn(`Cancelled. ${ifCancelled}`);
    process.exitCode = EXIT.failed;
    return undefined;
  } finally {
    stopListening();
  }
}
