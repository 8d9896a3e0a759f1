import * as vscode from 'vscode';
import type { Progress } from '../model/intel';
import { toAbortSignal } from './cancellation';

/** Shows the progress of long work, with a button to cancel it. */
export async function withCancellableProgress<T>(
  location: vscode.ProgressLocation,
  title: string,
  work: (options: { signal: AbortSignal; onProgress: (progress: Progress) => void }) => Promise<T>,
): Promise<T> {
  return vscode.window.withProgress({ location, title, cancellable: true }, (progress, token) => {
    let shown = { message: '', percent: 0 };
    const onProgress = ({ message, done = 0, total }: Progress): void => {
      const percent = Math.max(shown.percent, total ? Math.floor((100 * done) / total) : 0);
      // A download reports each chunk, and each report is a message to the window.
      if (message !== shown.message || percent > shown.percent) {
        progress.report({ message, increment: percent - shown.percent || undefined });
        shown = { message, percent };
      }
    };
    return work({ signal: toAbortSignal(token), onProgress });
  });
}
