import * as vscode from 'vscode';
import { isKind } from '../base/errors';
import { escapeMarkdown } from '../base/escape';
import { describeProblemAt, isFailure, needsSignIn } from '../model/problems';
import { count, joinParts } from '../model/wording';
import { describeCopy } from '../cve/copy/describe';
import type { Account } from './account/account';
import { commandLink, type CommandId, trustedMarkdown } from './commands';
import type { CveData } from './cveData';
import type { WorkspaceFindings } from './findings/workspaceFindings';
import { isOffline } from './settings';
import { showPath } from './workspaceFiles';

const ACTIONS: CommandId[] = [
  'cveLens.lookUp',
  'cveLens.refresh',
  'cveLens.downloadAll',
  'cveLens.signIn',
  'cveLens.signOut',
  'cveLens.showLog',
];

const MAX_PROBLEMS = 4;

/** The one status item: the source, the number of findings and what is failing, with the actions in its tooltip. */
export function registerStatusItem(
  account: Account,
  cveData: CveData,
  findings: WorkspaceFindings,
): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('cveLens.status', vscode.StatusBarAlignment.Right);
  item.name = 'CVE Lens';

  async function update(): Promise<void> {
    const engine = cveData.loadedEngine;
    const signedIn = Boolean(account.url && (await account.connection()));
    const snapshot = findings.current;
    const { total, byVerdict } = findings.totals;
    const problems = [
      ...new Set([
        ...[...(engine?.limiter.problems.values() ?? [])].map(({ message }) => message),
        ...snapshot.problems.filter(isFailure).map((each) => describeProblemAt(each, showPath)),
      ]),
    ];
    const isRefused =
      snapshot.problems.some(needsSignIn) || isKind(engine?.limiter.problems.get('service'), 'refused-token');
    const state = joinParts(
      account.isSample && 'sample data',
      account.url && !signedIn && 'signed out',
      isOffline() && 'offline',
      total > 0 && count(total, 'finding'),
    );
    const title = state ? `CVE Lens: ${state}` : 'CVE Lens';
    item.text = `$(${problems.length > 0 ? 'warning' : 'shield'}) ${title}`;
    item.accessibilityInformation = { label: [title, ...problems].join('. '), role: 'button' };
    item.command = total > 0 || snapshot.problems.length > 0 ? 'cveLens.findings.focus' : 'cveLens.lookUp';

    const copy = engine?.copy.info();
    const actions = joinParts(
      commandLink('Look Up', 'cveLens.lookUp'),
      commandLink(problems.length > 0 ? 'Retry' : 'Refresh', 'cveLens.refresh'),
      commandLink(copy ? 'Update Offline Copy' : 'Download All CVEs', 'cveLens.downloadAll'),
      (!signedIn || isRefused) && commandLink('Sign In', 'cveLens.signIn'),
      signedIn && commandLink('Sign Out', 'cveLens.signOut'),
      commandLink('Log', 'cveLens.showLog'),
    );
    const paragraphs = [
      `**CVE Lens** · ${escapeMarkdown(describeSource(account, signedIn))}`,
      isOffline() && 'Offline: no connection is opened.',
      copy && escapeMarkdown(`Offline copy: ${describeCopy(copy)}`),
      joinParts(...byVerdict),
      ...problems.slice(0, MAX_PROBLEMS).map((problem) => `$(warning) ${escapeMarkdown(problem)}`),
      problems.length > MAX_PROBLEMS && count(problems.length - MAX_PROBLEMS, 'more problem'),
      '---',
      actions,
    ];
    item.tooltip = trustedMarkdown(paragraphs.filter(Boolean).join('\n\n'), ACTIONS);
    item.show();
  }

  const redraw = (): void => void update();
  redraw();
  return vscode.Disposable.from(
    item,
    cveData.onDidChangeSource(redraw),
    cveData.onDidRefresh(redraw),
    cveData.onDidChangeStatus(redraw),
    // An update without ids may be a new offline copy.
    cveData.onDidUpdate((ids) => ids ?? redraw()),
    findings.onDidChange(redraw),
  );
}

function describeSource(account: Account, signedIn: boolean): string {
  if (account.isSample) {
    return 'a sample service, with made-up assets and findings';
  }
  if (!account.url) {
    return 'public feeds';
  }
  return signedIn ? `signed in to ${account.url}` : `public feeds (signed out of ${account.url})`;
}
