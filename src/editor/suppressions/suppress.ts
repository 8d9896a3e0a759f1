import path from 'node:path';
import * as vscode from 'vscode';
import { LensError } from '../../core/errors';
import { plainLabel } from '../../core/escape';
import type { RatedFinding } from '../../core/findings';
import type { TextEdit } from '../../core/span';
import { dayOf } from '../../core/time';
import { modifiedAt } from '../../intel/files';
import { placesOf } from '../../intel/suppressions/coverage';
import { type Destination, destinationsOf } from '../../intel/suppressions/destinations';
import type { Commands } from '../commands';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import type { Session } from '../session';
import { askExpiry, editShown } from './edits';
import type { WorkspaceSuppressions } from './workspaceSuppressions';

/** Asks for a reason and an expiry, and adds a dated entry to the ignore file of the finding's scanner. */
export async function suppress(
  session: Session,
  suppressions: WorkspaceSuppressions,
  findings: WorkspaceFindings,
  target: Commands['cveLens.suppress'][0] | undefined,
): Promise<void> {
  const findingId = typeof target === 'string' ? target : target?.findingId;
  const isIt = ({ finding }: RatedFinding): boolean => finding.finding_id === findingId;
  const found = findings.current.findings.find(isIt) ?? (await findings.load()).findings.find(isIt);
  if (!found) {
    throw new LensError(
      'not-found',
      'Choose Suppress on a row of the Findings view. This finding is not listed.',
    );
  }
  const destination = await pickDestination(found, suppressions);
  const answers = destination && (await askReasonAndExpiry(destination, found));
  if (!destination || !answers) {
    return;
  }
  const { file, format, id } = destination;
  const name = found.finding.affected_package;
  const entry = {
    id,
    ...answers,
    today: dayOf(Date.now()),
    package: name ? { name, ecosystem: found.ecosystem } : undefined,
  };
  await write(file, async (text) =>
    (await session.engine()).workers.run('addIgnoreEntry', { file, format, text, entry }),
  );
}

async function pickDestination(
  finding: RatedFinding,
  suppressions: WorkspaceSuppressions,
): Promise<Destination | undefined> {
  const [place] = placesOf(finding);
  if (!place) {
    throw new LensError(
      'bad-input',
      'This finding is about no file here, so no ignore file can cover it. Suppress it where it was reported.',
    );
  }
  const root = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(place))?.uri.fsPath ?? path.dirname(place);
  const texts = await (await suppressions.live()).ignoreFiles();
  const destinations = destinationsOf(finding, texts, root);
  if (destinations.length === 0) {
    throw new LensError('bad-input', 'This finding has no advisory id to ignore.');
  }
  const items = destinations.map((destination) => ({
    label: destination.tool,
    description: plainLabel(
      `${vscode.workspace.asRelativePath(destination.file)}${destination.exists ? '' : ' (new)'}`,
    ),
    destination,
  }));
  const picked =
    items.length === 1
      ? items[0]
      : await vscode.window.showQuickPick(items, {
          title: 'Suppress',
          placeHolder: "Which scanner's ignore file?",
        });
  return picked?.destination;
}

async function askReasonAndExpiry(
  { id, file, hasExpiry }: Destination,
  { assessment }: RatedFinding,
): Promise<{ reason: string; expires?: string } | undefined> {
  const title = `Suppress ${id} in ${vscode.workspace.asRelativePath(file)}`;
  const reason = await vscode.window.showInputBox({
    title: plainLabel(title),
    prompt: `${assessment.verdict === 'exploited' ? 'This is being exploited. ' : ''}Why is it safe to ignore?`,
    placeHolder: 'Reason',
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? undefined : 'Give a reason, for whoever reviews this later.'),
  });
  const expires = reason && hasExpiry ? await askExpiry(title, true) : '';
  return reason && expires !== undefined ? { reason, expires: expires || undefined } : undefined;
}

/** The scanner reads the disk, so the file is saved, unless that would save the user's other edits too. */
async function write(file: string, compute: (text: string) => Promise<TextEdit>): Promise<void> {
  const uri = vscode.Uri.file(file);
  if ((await modifiedAt(file)) === undefined) {
    const creation = new vscode.WorkspaceEdit();
    creation.createFile(uri);
    if (!(await vscode.workspace.applyEdit(creation))) {
      throw new LensError('bad-input', `${vscode.workspace.asRelativePath(uri)} could not be created.`);
    }
  }
  const document = await vscode.workspace.openTextDocument(uri);
  const hadEdits = document.isDirty;
  await editShown(uri, compute);
  if (!hadEdits) {
    await document.save();
  }
}
