import * as vscode from 'vscode';
import type { CommandRegistry } from '../commands';
import type { CveData } from '../cveData';
import type { Account } from './account';

export function registerSignIn(
  account: Account,
  cveData: CveData,
  log: vscode.LogOutputChannel,
  commands: CommandRegistry,
): vscode.Disposable {
  let lastProblem: string | undefined;

  async function publish(): Promise<void> {
    const { url, credentials, problem } = await account.state();
    void vscode.commands.executeCommand('setContext', 'cveLens.hasService', url !== undefined);
    void vscode.commands.executeCommand('setContext', 'cveLens.signedIn', credentials !== undefined);
    // A user who set a service must not mistake the public feeds' answers for the service's.
    if (problem && problem !== lastProblem) {
      void vscode.window.showWarningMessage(`${problem} CVE Lens uses the public feeds until then.`);
    }
    lastProblem = problem;
  }

  void publish();
  return vscode.Disposable.from(
    account.onDidChange(publish),
    commands.register('cveLens.signIn', async () => (await import('./signIn')).signIn(account, cveData, log)),
    commands.register('cveLens.signOut', async () => (await import('./signOut')).signOut(account, cveData)),
  );
}
