import * as vscode from 'vscode';
import { describeCoverage, hasCheckedAnything, isComplete } from '../../model/coverage';
import { LensError } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import { isCounted } from '../../model/findings';
import { type FindingsList } from '../../model/findingsList';
import { describeProblemAt, isFailure } from '../../model/problems';
import { downloadAdvisories, isWorkspaceCovered } from '../advisories/actions';
import { execute } from '../commands';
import type { CveData } from '../cveData';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { feedMirror, isOsvEnabled } from '../settings';
import { showPath } from '../workspaceFiles';

const ASK_OSV = 'Check Online';
const DOWNLOAD = 'Download Advisories';

export async function checkDependencies(cveData: CveData, findings: WorkspaceFindings): Promise<void> {
  if (!vscode.workspace.workspaceFolders?.length) {
    throw new LensError('bad-input', 'Open a folder to check its dependencies.');
  }
  if (isOsvEnabled() || (await isWorkspaceCovered(cveData))) {
    // Asking manually means now: no cached answer, and another try after a failure.
    await cveData.refresh();
  } else if (!(await setUpCheck(cveData))) {
    return;
  }
  await execute('cveLens.revealFindings');
  const snapshot = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Checking dependencies' },
    () => findings.load(),
  );
  explainEmptyResult(snapshot);
}

/** Asks which way the user prefers. Returns false if they take neither. */
async function setUpCheck(cveData: CveData): Promise<boolean> {
  const mirror = feedMirror();
  const receiver =
    mirror && URL.canParse(mirror) ? `your feed mirror, ${new URL(mirror).host}` : 'api.osv.dev';
  const detail = [
    `"${ASK_OSV}" sends the names and versions of your packages to ${receiver}. It leaves out those that your ` +
      'project takes from a private registry, and those in cveLens.osv.privatePackages. No code or file name is sent. ' +
      'The setting cveLens.osv.enabled turns it off again.',
    `"${DOWNLOAD}" sends no package names. It downloads OSV's advisories for this workspace's ecosystems ` +
      '(over 140 MB for npm), and checks on this machine.',
    'Either way, every workspace is checked from then on, and again when a lockfile changes.',
  ].join('\n\n');
  const answer = await vscode.window.showInformationMessage(
    'Check dependencies with OSV?',
    { modal: true, detail },
    ASK_OSV,
    DOWNLOAD,
  );
  if (answer === ASK_OSV) {
    await vscode.workspace
      .getConfiguration('cveLens')
      .update('osv.enabled', true, vscode.ConfigurationTarget.Global);
    return true;
  }
  return answer === DOWNLOAD && downloadAdvisories(cveData);
}

/** An empty list must say whether it is clean. */
function explainEmptyResult({ findings, problems, coverage }: FindingsList): void {
  if (findings.some(isCounted)) {
    return;
  }
  const problem = problems.find(isFailure) ?? problems[0];
  if (problem) {
    void vscode.window.showWarningMessage(
      plainLabel(`The check is incomplete. ${describeProblemAt(problem, showPath)}`),
    );
  } else if (!hasCheckedAnything(coverage)) {
    void vscode.window.showWarningMessage(
      'Nothing was checked: this workspace has no lockfile or pinned manifest that CVE Lens reads.',
    );
  } else {
    vscode.window.setStatusBarMessage(
      `$(${isComplete(coverage) ? 'check' : 'info'}) No findings. ${describeCoverage(coverage)}`,
      8000,
    );
  }
}
