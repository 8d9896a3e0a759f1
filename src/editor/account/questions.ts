import * as vscode from 'vscode';
import {
  type ClientCredentials,
  type Connection,
  type Credentials,
  parseCredentialUrl,
  parseServiceUrl,
  parseToken,
} from '../../service/connection';
import { LensError, errorMessage } from '../../base/errors';
import { type Account, serviceSetting } from './account';

const METHODS = [
  { label: 'Access token', detail: 'Paste a bearer token, such as the one that "cve-lens serve" prints.' },
  { label: 'OAuth client credentials', detail: 'A client id and secret. Tokens are then renewed for you.' },
] as const;

/**
 * Asks for a service and its credentials. Escape at any step cancels.
 * @param last An attempt that failed. All but its secret is offered again.
 */
export async function askForConnection(account: Account, last?: Connection): Promise<Connection> {
  const url =
    (account.fixed === 'url' ? account.url : undefined) ??
    (await ask(parseServiceUrl, {
      title: 'Sign In',
      prompt: 'The base URL of your vulnerability intelligence service',
      placeHolder: 'https://intel.example.org',
      value: last?.url ?? account.url,
    }));
  return { url, credentials: await askForCredentials(`Sign In to ${new URL(url).host}`, last?.credentials) };
}

async function askForCredentials(title: string, last: Credentials | undefined): Promise<Credentials> {
  const method = answered(
    await vscode.window.showQuickPick(METHODS, {
      title,
      placeHolder: 'How do you sign in?',
      ignoreFocusOut: true,
    }),
  );
  return method === METHODS[0]
    ? { kind: 'token', token: await ask(parseToken, { title, prompt: 'The access token', password: true }) }
    : askForClient(title, last?.kind === 'client' ? last : undefined);
}

async function askForClient(title: string, last: ClientCredentials | undefined): Promise<ClientCredentials> {
  const tokenUrl = await ask((text) => parseCredentialUrl(text, 'The token URL').href, {
    title,
    prompt: 'The token URL, where the client credentials are exchanged for tokens',
    placeHolder: 'https://auth.example.org/oauth/token',
    value: last?.tokenUrl ?? serviceSetting('tokenUrl'),
  });
  const clientId = await ask(required, { title, prompt: 'The client id', value: last?.clientId });
  const clientSecret = await ask(required, { title, prompt: 'The client secret', password: true });
  const scope = await ask((text) => text.trim(), {
    title,
    prompt: 'The scope to ask for, if the service needs one',
    value: last?.scope ?? serviceSetting('scope'),
  });
  return { kind: 'client', tokenUrl, clientId, clientSecret, scope: scope || undefined };
}

/** The box stays open when the user leaves it to copy a secret, and shows the error from `parse`. */
async function ask(parse: (text: string) => string, options: vscode.InputBoxOptions): Promise<string> {
  const validateInput = (text: string): string | undefined => {
    try {
      parse(text);
      return undefined;
    } catch (error) {
      return errorMessage(error);
    }
  };
  return parse(
    answered(await vscode.window.showInputBox({ ...options, ignoreFocusOut: true, validateInput })),
  );
}

function required(text: string): string {
  if (!text.trim()) {
    throw new LensError('bad-input', 'This is required.');
  }
  return text.trim();
}

function answered<T>(answer: T | undefined): T {
  if (answer === undefined) {
    throw new vscode.CancellationError();
  }
  return answer;
}
