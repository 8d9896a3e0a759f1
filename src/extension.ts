import * as vscode from 'vscode';
import { registerSignIn } from './editor/account';
import { Account } from './editor/account/account';
import { registerAdvisories } from './editor/advisories';
import { CommandRegistry } from './editor/commands';
import { registerCopy } from './editor/copy';
import { registerDependencies } from './editor/dependencies';
import { registerReports } from './editor/findings';
import { WorkspaceFindings } from './editor/findings/workspaceFindings';
import { LazyFixes, registerFixes } from './editor/fixes';
import { registerHover } from './editor/hover';
import { registerLenses } from './editor/lens';
import { registerLookUp } from './editor/lookUp';
import { registerPanels } from './editor/panels';
import { registerSearch } from './editor/search';
import { Session } from './editor/session';
import { registerSidebar } from './editor/sidebar';
import { registerSourceCommands } from './editor/sourceCommands';
import { registerStatusItem } from './editor/status';
import { registerSuppressions } from './editor/suppressions';
import { WorkspaceSuppressions } from './editor/suppressions/workspaceSuppressions';
import { registerTerminalLinks } from './editor/terminalLinks';
import { registerTools } from './editor/tools';
import { registerWalkthrough } from './editor/walkthrough';
import { registerWatchList } from './editor/watch';
import { WatchList } from './editor/watch/watchList';

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('CVE Lens', { log: true });
  const commands = new CommandRegistry(log);
  const account = new Account(context.secrets, log);
  const session = new Session(context.asAbsolutePath('dist/worker.js'), account, log);
  const watchList = new WatchList(session);
  const suppressions = new WorkspaceSuppressions(session);
  const findings = new WorkspaceFindings(context, session, suppressions);
  const fixes = new LazyFixes(findings);

  const features = [
    () => registerHover(session, watchList, findings.impacts),
    () => registerLenses(session, findings.impacts),
    () => registerTerminalLinks(),
    () => registerLookUp(context.globalState, session, commands, findings.impacts),
    () => registerStatusItem(session, findings),
    () => registerSourceCommands(session, commands),
    () => registerSignIn(session, commands),
    () => registerSidebar(context, session, commands, findings, watchList),
    () => registerPanels(context, session, commands, findings, watchList),
    () => registerCopy(context, session, commands),
    () => registerAdvisories(session, commands),
    () => registerSearch(session, commands),
    () => registerReports(commands, findings),
    () => registerDependencies(session, commands, findings, fixes),
    () => registerFixes(session, commands, findings, fixes, watchList),
    () => registerSuppressions(session, commands, suppressions, findings),
    () => registerWatchList(session, commands, watchList, { findings, suppressions }),
    () => registerTools({ session, findings, suppressions }),
    () => registerWalkthrough(context.workspaceState, commands),
  ];
  for (const register of features) {
    try {
      context.subscriptions.push(register());
    } catch (error) {
      // Some forks of VS Code lack an API, such as `vscode.lm.registerTool`. The other features still work.
      log.error('A feature is unavailable in this editor.', error);
    }
  }
  context.subscriptions.push(watchList, fixes, findings, suppressions, session, account, log);
}
