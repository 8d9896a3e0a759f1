import * as vscode from 'vscode';
import { registerSignIn } from './editor/account';
import { Account } from './editor/account/account';
import { registerAdvisories } from './editor/advisories';
import { CommandRegistry } from './editor/commands';
import { registerCopy } from './editor/copy';
import { CveData } from './editor/cveData';
import { registerDependencies } from './editor/dependencies';
import { registerReports } from './editor/findings';
import { WorkspaceFindings } from './editor/findings/workspaceFindings';
import { LazyFixes, registerFixes } from './editor/fixes';
import { registerHover } from './editor/hover';
import { registerLenses } from './editor/lens';
import { registerLookUp } from './editor/lookUp';
import { registerPanels } from './editor/panels';
import { registerSearch } from './editor/search';
import { ScoringSettings } from './editor/settings';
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
import { registerPolicy } from './editor/policy';
import { WorkspacePolicies } from './editor/policy/workspacePolicies';

let stopTools: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('CVE Lens', { log: true });
  const commands = new CommandRegistry(log);
  const account = new Account(context.secrets, log);
  const policies = new WorkspacePolicies();
  const settings = new ScoringSettings(policies);
  const cveData = new CveData(context.asAbsolutePath('dist/worker.js'), account, log);
  const watchList = new WatchList(account, cveData, log);
  const suppressions = new WorkspaceSuppressions(cveData, settings, log);
  const findings = new WorkspaceFindings(context, account, cveData, settings, log, suppressions);
  const fixes = new LazyFixes(findings, log);
  stopTools = () => fixes.stopTools();

  const features = [
    () => registerHover(cveData, settings, log, watchList, findings.impacts),
    () => registerLenses(cveData, settings, findings.impacts),
    () => registerTerminalLinks(),
    () => registerLookUp(context.globalState, account, cveData, settings, commands, findings.impacts),
    () => registerStatusItem(account, cveData, findings),
    () => registerSourceCommands(cveData, settings, log, commands),
    () => registerSignIn(account, cveData, log, commands),
    () => registerSidebar(context, account, cveData, settings, log, commands, findings, watchList),
    () => registerPanels(context, account, cveData, settings, log, commands, findings, watchList),
    () => registerCopy(context, cveData, log, commands),
    () => registerAdvisories(cveData, log, commands),
    () => registerSearch(cveData, settings, log, commands),
    () => registerReports(commands, findings),
    () => registerDependencies(cveData, log, commands, findings, fixes),
    () => registerFixes(cveData, commands, findings, fixes, watchList),
    () => registerSuppressions(cveData, commands, suppressions, findings),
    () => registerWatchList(cveData, settings, log, commands, watchList, { findings, suppressions }),
    () => registerTools({ cveData, settings, findings, suppressions }),
    () => registerPolicy(commands, policies),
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
  context.subscriptions.push(
    watchList,
    fixes,
    findings,
    suppressions,
    cveData,
    settings,
    policies,
    account,
    log,
  );
}

/** The editor waits for this, and not for what `dispose` starts. */
export async function deactivate(): Promise<void> {
  await stopTools?.();
}
