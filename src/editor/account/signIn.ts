import * as vscode from 'vscode';
import type { Connection } from '../../service/connection';
import { isKind, LensError } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import { checkConnection } from '../../engine/checkConnection';
import { toAbortSignal } from '../cancellation';
import type { CveData } from '../cveData';
import type { Account } from './account';
import { askForConnection } from './questions';

export async function signIn(
  account: Account,
  cveData: CveData,
  log: vscode.LogOutputChannel,
): Promise<void> {
  const { problem } = await account.state();
  if (account.fixed !== 'nothing' && problem) {
    throw new LensError('bad-input', `${problem} Then restart the editor.`);
  }
  if (account.fixed === 'credentials') {
    void vscode.window.showInformationMessage(
      'CVE Lens is signed in by its environment. To sign in another way, start the editor without CVE_LENS_URL.',
    );
    return;
  }

  let connection = await askForConnection(account);
  for (;;) {
    const outcome = await check(cveData, log, connection);
    if (!(outcome instanceof LensError)) {
      await account.signIn(connection);
      announce(connection, outcome);
      return;
    }
    // The answers are kept, so that a short outage doesn't mean finding the secret again.
    const isTemporary = isKind(
      outcome,
      'unreachable',
      'timed-out',
      'throttled',
      'cut-off',
      'server-error',
      'offline',
    );
    const choice = await vscode.window.showErrorMessage(
      plainLabel(outcome.message),
      ...(isTemporary ? ['Retry'] : []),
      'Change Details',
    );
    if (!choice) {
      return;
    }
    connection = choice === 'Retry' ? connection : await askForConnection(account, connection);
  }
}

async function check(
  cveData: CveData,
  log: vscode.LogOutputChannel,
  connection: Connection,
): Promise<boolean | LensError> {
  const title = plainLabel(`Signing in to ${new URL(connection.url).host}`);
  try {
    return await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title, cancellable: true },
      async (_progress, token) => checkConnection(await cveData.engine(), connection, toAbortSignal(token)),
    );
  } catch (error) {
    if (!(error instanceof LensError)) {
      throw error;
    }
    log.warn(error.message);
    return error;
  }
}

function announce({ url }: Connection, answers: boolean): void {
  const done = plainLabel(`Signed in to ${url}.`);
  void (answers
    ? vscode.window.showInformationMessage(done)
    : vscode.window.showWarningMessage(
        `${done} It answered "not found" to every check: is the URL's path right?`,
      ));
}
