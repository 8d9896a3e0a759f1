import * as vscode from 'vscode';
import { activateExtension, eventually } from '../support/host';
import { CLIENT, startHostedService, TOKEN } from '../support/hostedService';
import { recordMessages } from '../support/windowMessages';
import { STORED } from './release';

const execute = vscode.commands.executeCommand;

function answerQuestions(answers: Record<string, string>, label = '') {
  vscode.window.showInputBox = async ({ prompt }) =>
    Object.entries(answers).find(([part]) => prompt?.includes(part))?.[1] ?? '';
  vscode.window.showQuickPick = async (rows) => (await rows).find((row) => row.label.includes(label));
}

function userSettings(...keys: string[]) {
  return Object.fromEntries(
    keys.map((key) => [key, vscode.workspace.getConfiguration().inspect(key).globalValue]),
  );
}

/** Uses the extension as a user would, and gives what it put in the settings and in the secret storage. */
export async function run({ mirror }) {
  const { messages } = recordMessages();
  const told = (text: string) => eventually(() => messages.some((message) => message.includes(text)));
  await activateExtension();

  const signIns = {};
  for (const [kind, label] of Object.entries({ token: 'Access token', client: 'OAuth' })) {
    const { url, tokenUrl } = await startHostedService();
    const answers = { 'base URL': url, 'access token': TOKEN, 'token URL': tokenUrl, scope: 'read' };
    answerQuestions(
      { ...answers, 'client id': CLIENT.clientId, 'client secret': CLIENT.clientSecret },
      label,
    );
    void execute('cveLens.signIn');
    await told(`Signed in to ${url}`);
    const storing = messages.find((message) => message.includes(`"credentials ${url}","{`));
    const [, key, secret] = JSON.parse(storing);
    signIns[kind] = {
      settings: userSettings(...['url', 'tokenUrl', 'scope'].map((name) => `cveLens.service.${name}`)),
      secrets: { [key]: secret },
    };
    messages.length = 0;
    void execute('cveLens.signOut');
    await told('Signed out');
  }

  answerQuestions({ 'name to show': 'Parsers' });
  await execute('cveLens.addQuery', 'parser score:>10');

  await execute('cveLens.watch', STORED.changed);
  await execute('cveLens.watch', STORED.dismissed);
  await fetch(`${mirror}/next-day`);
  await execute('cveLens.refresh');
  await told('2026-08-17');
  await eventually(() => messages.some((message) => message.includes('2 unread')));
  await execute('cveLens.dismissChange', { advisoryId: STORED.dismissed });

  return { signIns, savedQueries: userSettings('cveLens.savedQueries') };
}
