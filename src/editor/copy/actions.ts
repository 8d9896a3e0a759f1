import * as vscode from 'vscode';
import { isKind } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import { describeProblem } from '../../model/problems';
import { DAY } from '../../base/time';
import { describeCopy, describeReplacement, describeSync } from '../../cve/copy/describe';
import { deleteCopy } from '../../cve/copy/remove';
import { copyFromOtherSource, syncCopy, type SyncOptions, type SyncResult } from '../../cve/copy/sync';
import { type CommandId, execute } from '../commands';
import type { CveData } from '../cveData';
import { withCancellableProgress } from '../progress';
import { isOffline } from '../settings';

interface Button extends vscode.MessageItem {
  readonly command: CommandId;
}

const IMPORT: Button = { title: 'Import Bulk File...', command: 'cveLens.importCopy' };
const RETRY: Button = { title: 'Retry', command: 'cveLens.downloadAll' };
const SEARCH: Button = { title: 'Search CVEs', command: 'cveLens.searchCves' };
const SHOW_LOG: Button = { title: 'Show Log', command: 'cveLens.showLog' };

/** Runs the command of the button that is pressed. The notification is not waited for. */
function follow(choice: Thenable<Button | undefined>): void {
  void choice.then((button) => button && execute(button.command));
}

export async function downloadAll(cveData: CveData, log: vscode.LogOutputChannel): Promise<void> {
  if (isOffline()) {
    const message = 'CVE Lens is set to work offline. You can import a file made by "cve-lens export".';
    follow(vscode.window.showInformationMessage(message, IMPORT));
    return;
  }
  if (!(await mayReplace(cveData))) {
    return;
  }
  try {
    announce(await sync(cveData, log, vscode.ProgressLocation.Notification, {}));
  } catch (error) {
    if (!isKind(error, 'unreachable', 'timed-out', 'forbidden', 'certificate', 'not-this-api')) {
      throw error;
    }
    log.error(error.message);
    const advice = 'On a closed network, import a file made elsewhere by "cve-lens export".';
    follow(vscode.window.showErrorMessage(plainLabel(`${error.message} ${advice}`), RETRY, IMPORT));
  }
}

async function mayReplace(cveData: CveData): Promise<boolean> {
  const engine = await cveData.engine();
  const other = copyFromOtherSource(engine);
  if (!other) {
    return true;
  }
  const options = { modal: true, detail: describeReplacement(other, engine.service?.url) };
  return Boolean(await vscode.window.showWarningMessage('Replace the offline copy?', options, 'Replace'));
}

export async function importCopy(
  cveData: CveData,
  log: vscode.LogOutputChannel,
  given: vscode.Uri | undefined,
): Promise<void> {
  const dialog = { title: 'Import a Bulk File of CVEs (JSON Lines, Gzipped or Not)', openLabel: 'Import' };
  const file = given ?? (await vscode.window.showOpenDialog(dialog))?.[0];
  if (file) {
    announce(await sync(cveData, log, vscode.ProgressLocation.Notification, { from: file.fsPath }));
  }
}

/** Of several windows that find it due, the first does the work. */
export async function refreshIfDue(cveData: CveData, log: vscode.LogOutputChannel): Promise<void> {
  const unlessSyncedAfter = Date.now() - DAY;
  const engine = await cveData.engine();
  const other = copyFromOtherSource(engine);
  if (other) {
    log.info(`The daily refresh was skipped. ${describeReplacement(other, engine.service?.url)}`);
  } else if ((engine.copy.info()?.syncedAt ?? 0) <= unlessSyncedAfter) {
    await sync(cveData, log, vscode.ProgressLocation.Window, { unlessSyncedAfter });
  }
}

export async function confirmDeleteCopy(cveData: CveData): Promise<void> {
  const info = (await cveData.engine()).copy.info();
  const detail =
    info && `It contains ${describeCopy(info)}. Searches will cover only the CVEs that you have looked up.`;
  if (
    await vscode.window.showWarningMessage(
      'Delete the offline copy of all CVEs?',
      { modal: true, detail },
      'Delete',
    )
  ) {
    const options = { location: vscode.ProgressLocation.Window, title: 'Deleting the offline copy' };
    await vscode.window.withProgress(options, async () => deleteCopy(await cveData.engine()));
  }
}

/** Closes a generation that has been replaced elsewhere, and redraws what came from it. */
export async function reloadCopy(cveData: CveData): Promise<void> {
  const engine = await cveData.engine();
  engine.copy.close();
  engine.events.emit('update');
}

async function sync(
  cveData: CveData,
  log: vscode.LogOutputChannel,
  location: vscode.ProgressLocation,
  options: SyncOptions,
): Promise<SyncResult> {
  const result = await withCancellableProgress(location, 'Offline copy', async (call) =>
    syncCopy(await cveData.engine(), { ...options, ...call }),
  );
  log.info(describeSync(result));
  result.problems.forEach((problem) => log.warn(describeProblem(problem)));
  return result;
}

function announce(result: SyncResult): void {
  const summary = describeSync(result);
  const [problem] = result.problems;
  follow(
    problem
      ? vscode.window.showWarningMessage(plainLabel(`${summary} ${describeProblem(problem)}`), SHOW_LOG)
      : vscode.window.showInformationMessage(plainLabel(summary), SEARCH),
  );
}
