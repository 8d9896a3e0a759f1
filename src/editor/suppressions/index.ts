import * as vscode from 'vscode';
import type { EntryChange, EntryKey } from '../../model/suppressions';
import { SECOND } from '../../base/time';
import type { CommandRegistry, FindingTarget } from '../commands';
import type { CveData } from '../cveData';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import type { SuppressActions } from './suppress';
import type { WorkspaceSuppressions } from './workspaceSuppressions';

declare module '../commands' {
  interface Commands {
    'cveLens.changeSuppression': [file: string, key: EntryKey, kind: EntryChange['kind']];
    'cveLens.addMatchingEntry': [file: string, key: EntryKey];
  }
}

/** Lets the window finish opening first. */
const START_DELAY_MS = SECOND;

/** A view gives the row that was clicked, and then all selected rows if there are several. */
function selectedTargets(
  clicked?: FindingTarget,
  selected?: readonly FindingTarget[],
): readonly FindingTarget[] {
  return selected?.length ? selected : clicked ? [clicked] : [];
}

export function registerSuppressions(
  cveData: CveData,
  commands: CommandRegistry,
  suppressions: WorkspaceSuppressions,
  findings: WorkspaceFindings,
): vscode.Disposable {
  const timer = setTimeout(() => void suppressions.load(), START_DELAY_MS);
  // A workspace with no ignore file never needs the marks.
  let marks: Promise<vscode.Disposable> | undefined;
  let actions: Promise<SuppressActions> | undefined;
  const loadActions = (): Promise<SuppressActions> =>
    (actions ??= import('./suppress').then(
      async ({ SuppressActions }) => new SuppressActions(cveData, await suppressions.live(), findings),
    ));
  return vscode.Disposable.from(
    suppressions.onDidChange(() => {
      marks ??= import('./marks').then(({ registerMarks }) => registerMarks(suppressions, findings));
    }),
    commands.register('cveLens.reviewSuppressions', async () =>
      (await import('./reviewList')).showReviewList(await suppressions.live(), findings),
    ),
    commands.register('cveLens.changeSuppression', async (file, key, kind) =>
      (await import('./edits')).changeSuppression(cveData, file, key, kind),
    ),
    commands.register('cveLens.addMatchingEntry', async (file, key) =>
      (await loadActions()).addMatchingEntry(file, key),
    ),
    commands.register('cveLens.suppress', async (...args) =>
      (await loadActions()).suppress(selectedTargets(...args)),
    ),
    commands.register('cveLens.unsuppress', async (...args) =>
      (await loadActions()).unsuppress(selectedTargets(...args)),
    ),
    new vscode.Disposable(() => {
      clearTimeout(timer);
      void marks?.then((registered) => void registered.dispose());
      void actions?.then((loaded) => loaded.dispose());
    }),
  );
}
