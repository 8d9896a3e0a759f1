import * as vscode from 'vscode';
import type { EntryChange, EntryKey } from '../../core/suppressions';
import { SECOND } from '../../core/time';
import type { CommandRegistry } from '../commands';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import type { Session } from '../session';
import type { WorkspaceSuppressions } from './workspaceSuppressions';

declare module '../commands' {
  interface Commands {
    'cveLens.changeSuppression': [file: string, key: EntryKey, kind: EntryChange['kind']];
  }
}

/** Lets the window finish opening first. */
const START_DELAY_MS = SECOND;

export function registerSuppressions(
  session: Session,
  commands: CommandRegistry,
  suppressions: WorkspaceSuppressions,
  findings: WorkspaceFindings,
): vscode.Disposable {
  const timer = setTimeout(() => void suppressions.load(), START_DELAY_MS);
  // A workspace with no ignore file never needs the marks.
  let marks: Promise<vscode.Disposable> | undefined;
  return vscode.Disposable.from(
    suppressions.onDidChange(() => {
      marks ??= import('./marks').then(({ registerMarks }) => registerMarks(suppressions));
    }),
    commands.register('cveLens.reviewSuppressions', async () =>
      (await import('./reviewList')).showReviewList(await suppressions.live()),
    ),
    commands.register('cveLens.changeSuppression', async (file, key, kind) =>
      (await import('./edits')).changeSuppression(session, file, key, kind),
    ),
    commands.register('cveLens.suppress', async (target) =>
      (await import('./suppress')).suppress(session, suppressions, findings, target),
    ),
    new vscode.Disposable(() => {
      clearTimeout(timer);
      void marks?.then((registered) => void registered.dispose());
    }),
  );
}
