import * as v from 'valibot';
import * as vscode from 'vscode';
import {
  type Connection,
  type Credentials,
  credentialsFromEnvironment,
  parseServiceUrl,
  urlFromEnvironment,
} from '../../service/connection';
import { errorMessage } from '../../base/errors';
import { setting } from '../settings';
import { watchSignOutMark } from './signOutMarks';
import { Vault } from './vault';

export interface AccountState {
  readonly url?: string;
  readonly credentials?: Credentials;
  /** Why the environment or the settings can't be used. */
  readonly problem?: string;
}

export interface AccountChange {
  /** The service that is now in use. */
  readonly service: string | undefined;
  /** The service that was in use and no longer is. New credentials for the same service leave none. */
  readonly leftService: string | undefined;
}

function connectedUrl({ url, credentials }: AccountState): string | undefined {
  return credentials && url;
}

export function serviceSetting(key: 'url' | 'tokenUrl' | 'scope'): string {
  return setting(`service.${key}`, v.string(), '').trim();
}

/** The service that is set, and the credentials for it. The environment wins over settings and secrets. */
export class Account implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<AccountChange>();
  readonly onDidChange = this.changeEmitter.event;

  private readonly vault: Vault;
  private readonly subscriptions: vscode.Disposable;
  private current: Promise<AccountState>;
  private signOutWatcher: vscode.Disposable | undefined;

  constructor(
    secrets: vscode.SecretStorage,
    private readonly log: Pick<vscode.LogOutputChannel, 'debug' | 'info' | 'warn'>,
    private readonly env = process.env,
  ) {
    this.vault = new Vault(secrets, log);
    this.current = this.read();
    this.watchSignOuts();
    this.subscriptions = vscode.Disposable.from(
      this.changeEmitter,
      // Other windows sign in and out too.
      secrets.onDidChange(() => this.reload()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('cveLens.service')) {
          this.watchSignOuts();
          void this.reload();
        }
      }),
    );
  }

  /** The service's address, whether or not there are credentials for it. Undefined if it is unusable. */
  get url(): string | undefined {
    try {
      return this.readUrl();
    } catch {
      return undefined;
    }
  }

  /** What the environment sets. Signing in or out can't change that. */
  get fixed(): 'nothing' | 'url' | 'credentials' {
    const { CVE_LENS_URL: url, CVE_LENS_TOKEN: token, CVE_LENS_CLIENT_SECRET: secret } = this.env;
    return !url?.trim() ? 'nothing' : token?.trim() || secret?.trim() ? 'credentials' : 'url';
  }

  /** The service is the sample that `npm start` runs. */
  get isSample(): boolean {
    return Boolean(this.env.CVE_LENS_URL && this.env.CVE_LENS_SAMPLE);
  }

  /** It never rejects. */
  state(): Promise<AccountState> {
    return this.current;
  }

  /** Undefined when signed out. It never rejects. */
  async connection(): Promise<Connection | undefined> {
    const { url, credentials } = await this.current;
    return url && credentials ? { url, credentials } : undefined;
  }

  /** The service in use. Undefined when signed out. */
  async serviceUrl(): Promise<string | undefined> {
    return connectedUrl(await this.current);
  }

  /** It also signs out of the service that was set before, in every window. */
  async signIn({ url, credentials }: Connection): Promise<void> {
    const previous = this.url;
    await this.vault.write(url, credentials);
    const settings = {
      ...(credentials.kind === 'client' && { tokenUrl: credentials.tokenUrl, scope: credentials.scope }),
      ...(this.fixed === 'nothing' && { url }),
    };
    for (const [key, value] of Object.entries(settings)) {
      await vscode.workspace
        .getConfiguration('cveLens.service')
        .update(key, value, vscode.ConfigurationTarget.Global);
    }
    if (previous && new URL(previous).origin !== new URL(url).origin) {
      await this.vault.remove(previous);
    }
    await this.reload();
  }

  async signOut(url: string): Promise<void> {
    await this.vault.remove(url).finally(() => this.reload());
  }

  dispose(): void {
    this.signOutWatcher?.dispose();
    this.subscriptions.dispose();
  }

  private watchSignOuts(): void {
    const { url } = this;
    this.signOutWatcher?.dispose();
    this.signOutWatcher = url === undefined ? undefined : watchSignOutMark(url, () => void this.reload());
  }

  private async reload(): Promise<void> {
    const [before, after] = await Promise.all([this.current, (this.current = this.read())]);
    if (JSON.stringify(before) !== JSON.stringify(after)) {
      const [previous, service] = [before, after].map(connectedUrl);
      this.changeEmitter.fire({ service, leftService: previous === service ? undefined : previous });
    }
  }

  private readUrl(): string | undefined {
    const typed = serviceSetting('url');
    return (
      urlFromEnvironment(this.env) ?? (typed ? parseServiceUrl(typed, 'cveLens.service.url') : undefined)
    );
  }

  private async read(): Promise<AccountState> {
    try {
      const url = this.readUrl();
      return url
        ? { url, credentials: credentialsFromEnvironment(this.env) ?? (await this.stored(url)) }
        : {};
    } catch (error) {
      this.log.warn(errorMessage(error));
      return { url: this.url, problem: errorMessage(error) };
    }
  }

  private async stored(url: string): Promise<Credentials | undefined> {
    const credentials = await this.vault.read(url);
    if (credentials?.kind !== 'client') {
      return credentials;
    }
    // A secret goes only to the token URL that it was entered for.
    if (![credentials.tokenUrl, ''].includes(serviceSetting('tokenUrl'))) {
      this.log.warn('cveLens.service.tokenUrl has changed since signing in. Sign in again to use it.');
      return undefined;
    }
    return { ...credentials, scope: serviceSetting('scope') || undefined };
  }
}
