import * as vscode from 'vscode';
import { LensError } from '../../base/errors';
import { escapeMarkdown } from '../../base/escape';
import { type CodeUsage, describeCodeUsage } from '../../model/codeUsage';
import { truncate } from '../../model/wording';
import { commandLink } from '../commands';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { showPath } from '../workspaceFiles';

/** What fits on one line of a hover. */
const MAX_LENGTH = 85;

/** A finding, or one of the packages that an id affects. */
export type UsageTarget = { readonly findingId: string } | { readonly id: string; readonly index: number };

declare module '../commands' {
  interface Commands {
    'cveLens.showUsage': [target: UsageTarget];
  }
}

/** A link if there are places to show. `cveLens.showUsage` must be trusted. */
export function usageMarkdown(usage: CodeUsage, target: UsageTarget): string {
  const text = escapeMarkdown(truncate(describeCodeUsage(usage, showPath), MAX_LENGTH));
  return `$(references) ${usage.sites.length > 0 ? commandLink(text, 'cveLens.showUsage', target) : text}`;
}

export async function showUsage(findings: WorkspaceFindings, target: UsageTarget): Promise<void> {
  const used =
    'findingId' in target
      ? findings.current.findings.find(({ id }) => id === target.findingId)
      : (await findings.impacts.get(target.id)).packages[target.index];
  const locations = (used?.codeUsage?.sites ?? []).map(
    ({ file, line, column, length }) =>
      new vscode.Location(
        vscode.Uri.file(file),
        new vscode.Range(line - 1, column, line - 1, column + length),
      ),
  );
  const [first] = locations;
  if (!first) {
    throw new LensError('not-found', 'No import of this package was found.');
  }
  // The view opens within a text editor, which a notebook would not get by itself.
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument(first.uri));
  await vscode.commands.executeCommand(
    'editor.action.showReferences',
    first.uri,
    first.range.start,
    locations,
  );
}
