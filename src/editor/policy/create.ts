import path from 'node:path';
import * as vscode from 'vscode';
import { LensError } from '../../base/errors';
import { DEFAULT_FAIL_ON, POLICY_FILE_NAME } from '../../model/policy';
import { listPolicyPlaces } from '../../scan/policy/load';
import { tryStat } from '../../workspace/paths';
import { writeChanges } from '../../workspace/writeFiles';
import { rootsOnDisk, showPath } from '../workspaceFiles';

/** As written, it changes no result. */
const TEMPLATE = `// The rules of CVE Lens for this folder, in the editor and in "cve-lens check". Commit this file.
{
  // Fail on a finding at this verdict or above.
  "failOn": "${DEFAULT_FAIL_ON}",

  // Only the findings that match can fail. Example: "-dev:true OR verdict:exploited"
  "query": "",

  // Files and folders that are not checked. Example: "test/fixtures"
  "exclude": [],

  // Package names that are never sent to OSV. Example: "@acme/*"
  "private": [],

  // Where a project that cannot be fully checked may pass. Example: "examples/**"
  "allowUnchecked": [],

  // A suppression that breaks these rules does not count. To limit its expiry, add "maxDays": 90
  "suppressions": { "requireReason": false }
}
`;

/** Opens the folder's policy file, and writes one first if it has none. */
export async function createPolicyFile(): Promise<void> {
  const roots = rootsOnDisk();
  if (roots.length === 0) {
    throw new LensError('bad-input', 'Open a folder first. The policy file is written there.');
  }
  const root =
    roots.length > 1
      ? await vscode.window.showWorkspaceFolderPick({ placeHolder: 'The folder that the policy is for' })
      : roots[0];
  if (!root) {
    return;
  }
  // A new file would hide the repository's policy above this folder.
  const existing = listPolicyPlaces(root.uri.fsPath).find(tryStat);
  const file = existing ?? path.join(root.uri.fsPath, POLICY_FILE_NAME);
  if (!existing) {
    await writeChanges([{ file, before: null, after: TEMPLATE }], showPath);
  }
  await vscode.window.showTextDocument(vscode.Uri.file(file));
}
