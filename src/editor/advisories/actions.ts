import * as vscode from 'vscode';
import { ECOSYSTEM_NAMES } from '../../ecosystems';
import type { EcosystemName } from '../../model/findings';
import { formatDay } from '../../base/time';
import { count } from '../../model/wording';
import { advisoryDatabaseRevision } from '../../advisories/presence';
import { ecosystemsToImport } from '../../advisories/sync/importFolder';
import {
  deleteAdvisories,
  downloadedEcosystems,
  LostAdvisoriesError,
  syncAdvisories,
  type SyncedDatabase,
} from '../../advisories/sync/sync';
import { execute } from '../commands';
import type { CveData } from '../cveData';
import { withCancellableProgress } from '../progress';
import { excludeGlobs, isOffline } from '../settings';

const IMPORT = 'Import Advisories...';

/** The revision that this window last checked with. The watcher also reports the window's own changes. */
let checkedRevision: number | undefined;

export async function recheckIfChanged(cveData: CveData): Promise<void> {
  const revision = advisoryDatabaseRevision();
  if (revision !== checkedRevision) {
    checkedRevision = revision;
    await cveData.refresh();
  }
}

/** Whether each ecosystem of the workspace can be checked without asking OSV. */
export async function isWorkspaceCovered(cveData: CveData): Promise<boolean> {
  const downloaded = downloadedEcosystems((await cveData.engine()).home);
  return (
    downloaded.length > 0 && (await workspaceEcosystems(cveData)).every((used) => downloaded.includes(used))
  );
}

/** Returns false if nothing was downloaded. */
export async function downloadAdvisories(cveData: CveData): Promise<boolean> {
  if (isOffline()) {
    const message = "CVE Lens is set to work offline. You can import OSV's zip files from a folder.";
    void vscode.window
      .showInformationMessage(message, IMPORT)
      .then((choice) => choice && execute('cveLens.importAdvisories'));
    return false;
  }
  const used = await workspaceEcosystems(cveData);
  const ecosystems = used.length > 0 ? used : await pickEcosystems();
  if (ecosystems.length > 0) {
    await sync(cveData, ecosystems);
  }
  return ecosystems.length > 0;
}

export async function importAdvisories(cveData: CveData, given: vscode.Uri | undefined): Promise<void> {
  const dialog = {
    title: 'Import Advisories from a Folder with osv-scanner/ECOSYSTEM/all.zip',
    openLabel: 'Import',
    canSelectFiles: false,
    canSelectFolders: true,
  };
  const folder = given ?? (await vscode.window.showOpenDialog(dialog))?.[0];
  if (folder) {
    await sync(cveData, ecosystemsToImport(folder.fsPath, undefined), folder.fsPath);
  }
}

export async function confirmDeleteAdvisories(cveData: CveData): Promise<void> {
  const detail =
    'Dependencies are then checked only if cveLens.osv.enabled is on, which sends package names to OSV.';
  if (
    await vscode.window.showWarningMessage('Delete the advisory database?', { modal: true, detail }, 'Delete')
  ) {
    await deleteAdvisories((await cveData.engine()).home);
    await recheckIfChanged(cveData);
  }
}

async function workspaceEcosystems(cveData: CveData): Promise<EcosystemName[]> {
  const folders = (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => uri.scheme === 'file')
    .map(({ uri }) => ({ path: uri.fsPath, exclude: excludeGlobs(uri) }));
  return (await cveData.engine()).workers.run('findEcosystems', folders);
}

async function pickEcosystems(): Promise<EcosystemName[]> {
  const picked = await vscode.window.showQuickPick(ECOSYSTEM_NAMES, {
    title: 'Download Advisories',
    placeHolder: 'No dependency file was found. Choose the ecosystems to download.',
    canPickMany: true,
  });
  return ECOSYSTEM_NAMES.filter((ecosystem) => picked?.includes(ecosystem));
}

async function sync(cveData: CveData, ecosystems: readonly EcosystemName[], from?: string): Promise<void> {
  const run = (allowsLoss: boolean): Promise<SyncedDatabase[]> =>
    withCancellableProgress(vscode.ProgressLocation.Notification, 'Advisory database', async (call) =>
      syncAdvisories(await cveData.engine(), ecosystems, { ...call, from, allowsLoss }),
    );
  const synced = await run(false).catch(async (error: unknown) => {
    if (!(error instanceof LostAdvisoriesError)) {
      throw error;
    }
    const detail = `${error.loss} It is probably incomplete, so a check could miss vulnerabilities.`;
    if (
      !(await vscode.window.showWarningMessage(
        'Replace the advisory database?',
        { modal: true, detail },
        'Replace',
      ))
    ) {
      throw new vscode.CancellationError();
    }
    return run(true);
  });
  const total = count(
    synced.reduce((sum, each) => sum + each.count, 0),
    'advisory',
    'advisories',
  );
  const names = new Intl.ListFormat('en').format(ecosystems);
  const day = formatDay(Math.min(...synced.map(({ asOf }) => asOf)));
  void vscode.window.showInformationMessage(
    `${names} packages are now checked on this machine, against ${total} as of ${day}.`,
  );
  await recheckIfChanged(cveData);
}
