import * as vscode from 'vscode';
import { type Connection, connectionFromEnvironment } from '../../core/connection';

/** The service that is set, and the credentials for it. */
export class Account implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;

  constructor(
    readonly secrets: vscode.SecretStorage,
    readonly log: vscode.LogOutputChannel,
  ) {}

  /** The service's address, whether or not there are credentials for it. */
  get url(): string | undefined {
    return process.env.CVE_LENS_URL;
  }

  /** The service is the sample that `npm start` runs. */
  get isSample(): boolean {
    return Boolean(process.env.CVE_LENS_URL && process.env.CVE_LENS_SAMPLE);
  }

  /** Undefined when signed out. It never rejects. */
  connection(): Promise<Connection | undefined> {
    return Promise.resolve(connectionFromEnvironment(process.env));
  }

  dispose(): void {
    this.changeEmitter.dispose();
  }
}
