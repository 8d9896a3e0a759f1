import * as vscode from 'vscode';
import { LensError } from '../../core/errors';
import { plainLabel } from '../../core/escape';
import { describeProblem, isFailure } from '../../core/problems';
import type { FindingsSnapshot, WorkspaceFindings } from '../findings/workspaceFindings';
import type { Session } from '../session';
import { feedMirror, isOsvEnabled } from '../settings';

export async function checkDependencies(session: Session, findings: WorkspaceFindings): Promise<void> {
  if (!vscode.workspace.workspaceFolders?.length) {
    throw new LensError('bad-input', 'Open a folder to check its dependencies.');
  }
  if (!isOsvEnabled()) {
    if (!(await askConsent())) {
      return;
    }
    await vscode.workspace
      .getConfiguration('cveLens')
      .update('osv.enabled', true, vscode.ConfigurationTarget.Global);
  } else {
    // Asking by hand means now: no cached answer, and another try after a failure.
    await session.refresh();
  }
  await vscode.commands.executeCommand('cveLens.findings.focus');
  const snapshot = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Checking dependencies with OSV' },
    () => findings.load(),
  );
  explainEmptyResult(snapshot);
}

async function askConsent(): Promise<boolean> {
  const mirror = feedMirror();
  const receiver =
    mirror && URL.canParse(mirror) ? `your feed mirror, ${new URL(mirror).host}` : 'api.osv.dev';
  const detail =
    `The names and versions of the packages in your lockfiles and manifests are sent to ${receiver}. ` +
    'That includes packages from a private registry, but not path, git or workspace dependencies. ' +
    'No code or file name is sent, and nothing is run.\n\n' +
    'From then on every workspace is checked, and again when a lockfile changes. The setting cveLens.osv.enabled turns it off.';
  const answer = await vscode.window.showInformationMessage(
    'Check dependencies with OSV?',
    { modal: true, detail },
    'Check',
  );
  return answer !== undefined;
}

/** Findings speak for themselves. An empty list must say whether it is clean. */
function explainEmptyResult({ findings, problems, sourcesRead }: FindingsSnapshot): void {
  if (findings.some(({ suppressed }) => !suppressed)) {
    return;
  }
  const problem = problems.find(isFailure) ?? problems[0];
  if (problem) {
    const place = problem.file ? `${vscode.workspace.asRelativePath(problem.file)}: ` : '';
    void vscode.window.showWarningMessage(
      plainLabel(`The check is incomplete. ${place}${describeProblem(problem)}`),
    );
  } else if (sourcesRead === 0) {
    void vscode.window.showWarningMessage(
      'Nothing was checked: this workspace has no lockfile or pinned manifest that CVE Lens reads.',
    );
  } else {
    vscode.window.setStatusBarMessage('$(check) No open findings in the dependencies', 8000);
  }
}
