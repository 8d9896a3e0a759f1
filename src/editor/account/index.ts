import * as vscode from 'vscode';
import { forLog } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import type { CommandRegistry } from '../commands';
import type { CveData } from '../cveData';
import type { Account } from './account';

export function registerSignIn(
  account: Account,
  cveData: CveData,
  log: vscode.LogOutputChannel,
  commands: CommandRegistry,
): vscode.Disposable {
  const erasing = new Map<string, Promise<void>>();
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

  /** A command and the change of account that it causes share one run. */
  function erase(url: string): Promise<void> {
    const running =
      erasing.get(url) ??
      import('./erase')
        .then(({ eraseService }) => eraseService(cveData, log, url))
        .finally(() => erasing.delete(url));
    erasing.set(url, running);
    return running;
  }

  async function signIn(): Promise<void> {
    const previous = account.url;
    await (await import('./signIn')).signIn(account, cveData, log);
    if (previous && previous !== account.url) {
      await erase(previous);
    }
  }

  async function signOut(): Promise<void> {
    const { url } = account;
    if (!url) {
      void vscode.window.showInformationMessage('CVE Lens is not signed in to a service.');
      return;
    }
    // In this order, so that no running request stores its answer afterwards.
    await account.signOut(url).finally(() => erase(url));
    void vscode.window.showInformationMessage(
      plainLabel(
        account.fixed === 'credentials'
          ? `The data from ${url} is removed. To sign out, start the editor without CVE_LENS_URL.`
          : `Signed out of ${url}. Its credentials and data are removed.`,
      ),
    );
  }

  void publish();
  return vscode.Disposable.from(
    account.onDidChange(publish),
    // Every window erases, as it may have stored an answer before it learned of the change.
    account.onDidChange(
      ({ leftService }) =>
        leftService && erase(leftService).catch((error: unknown) => log.error(forLog(error))),
    ),
    commands.register('cveLens.signIn', signIn),
    commands.register('cveLens.signOut', signOut),
  );
}
