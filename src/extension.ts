import * as vscode from 'vscode';
import { registerSignIn } from './editor/account';
import { Account } from './editor/account/account';
import { CommandRegistry } from './editor/commands';
import { registerCopy } from './editor/copy';
import { registerDependencies } from './editor/dependencies';
import { registerReports } from './editor/findings';
import { WorkspaceFindings } from './editor/findings/workspaceFindings';
import { registerPanels } from './editor/panels';
import { registerSearch } from './editor/search';
import { Session } from './editor/session';
import { registerSidebar } from './editor/sidebar';
import { registerSuppressions } from './editor/suppressions';
import { WorkspaceSuppressions } from './editor/suppressions/workspaceSuppressions';

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('CVE Lens', { log: true });
  const commands = new CommandRegistry(log);
  const account = new Account(context.secrets, log);
  const session = new Session(context.asAbsolutePath('dist/worker.js'), account, log);
  const suppressions = new WorkspaceSuppressions(session);
  const findings = new WorkspaceFindings(context, session, suppressions);

  context.subscriptions.push(
    registerSignIn(session, commands),
    registerSidebar(context, session, commands, findings),
    registerPanels(context, session, commands, findings),
    registerCopy(context, session, commands),
    registerSearch(session, commands),
    registerReports(commands, findings),
    registerDependencies(session, commands, findings),
    registerSuppressions(session, commands, suppressions, findings),
    findings,
    suppressions,
    session,
    account,
    log,
  );
}
