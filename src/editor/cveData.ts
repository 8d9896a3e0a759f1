import { setTimeout as pause } from 'node:timers/promises';
import { throttle } from 'es-toolkit';
import * as vscode from 'vscode';
import { errorMessage } from '../base/errors';
import { Latest } from '../base/latest';
import type { Engine } from '../engine/engine';
import type { Account, AccountChange } from './account/account';
import { affectsSettings, feedMirror, isOffline } from './settings';

/** Replies come in bursts, and each redraw costs a round trip to the window. */
const UPDATE_DELAY_MS = 250;

/**
 * The source of CVE data, and the events that say when to read it again. Its engine loads on first use, and
 * is replaced when the settings or the sign-in change.
 */
export class CveData implements vscode.Disposable {
  private readonly willChangeSourceEmitter = new vscode.EventEmitter<AccountChange>();
  private readonly sourceEmitter = new vscode.EventEmitter<AccountChange>();
  private readonly refreshEmitter = new vscode.EventEmitter<void>();
  private readonly updateEmitter = new vscode.EventEmitter<ReadonlySet<string> | undefined>();
  private readonly statusEmitter = new vscode.EventEmitter<void>();

  /**
   * Drop all data of the current account, synchronously, and start no request. It fires before the engine
   * is replaced and before any other event, so that no id from a service is sent to the next source.
   */
  readonly onWillChangeSource = this.willChangeSourceEmitter.event;
  /** The user has signed in or out, or changed the service: load from the new source. */
  readonly onDidChangeSource = this.sourceEmitter.event;
  /** The user asked to refresh, or changed `offline` or `feedMirror`: fetch again what is shown. */
  readonly onDidRefresh = this.refreshEmitter.event;
  /** Newer data is stored for these ids, or for any if there is no set. Looking up again is instant. */
  readonly onDidUpdate = this.updateEmitter.event;
  /** The engine has loaded, or one of its sources has started or stopped failing. */
  readonly onDidChangeStatus = this.statusEmitter.event;

  private readonly source = new Latest();
  /** Aborts when the source changes. Work that has ids from this source must then send none of them. */
  sourceSignal = this.source.start();

  private readonly subscriptions: vscode.Disposable[];
  private current: Promise<Engine> | undefined;
  private loaded: Engine | undefined;
  private updated: Set<string> | undefined = new Set();
  private readonly fireUpdateSoon = throttle(() => this.fireUpdate(), UPDATE_DELAY_MS, {
    edges: ['trailing'],
  });

  constructor(
    readonly workerScript: string,
    private readonly account: Account,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.subscriptions = [
      this.willChangeSourceEmitter,
      this.sourceEmitter,
      this.refreshEmitter,
      this.updateEmitter,
      this.statusEmitter,
      account.onDidChange((change) => this.changeSource(change)),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (affectsSettings(event, 'offline', 'feedMirror')) {
          this.closeEngine();
          this.refreshEmitter.fire();
        }
      }),
    ];
  }

  /** The data is the sample that `npm start` serves. */
  get isSample(): boolean {
    return this.account.isSample;
  }

  /** Where the engine's answers come from: "public feeds", "sample data" or the service's host. */
  get sourceName(): string {
    const url = this.loaded?.service?.url;
    if (url === undefined) {
      return 'public feeds';
    }
    return this.account.isSample ? 'sample data' : URL.canParse(url) ? new URL(url).host : 'the service';
  }

  /** The engine, if something has needed it already. */
  get loadedEngine(): Engine | undefined {
    return this.loaded;
  }

  /** Ask for it each time: one that is kept may have been closed, and then fails as cancelled. */
  engine(): Promise<Engine> {
    if (!this.current) {
      const created = this.createEngine();
      this.current = created;
      created.then(
        (engine) => {
          if (this.current === created) {
            this.loaded = engine;
            this.statusEmitter.fire();
          }
        },
        (error: unknown) => this.log.error(errorMessage(error)),
      );
    }
    return this.current;
  }

  async refresh(): Promise<void> {
    (await this.engine()).refresh();
    this.refreshEmitter.fire();
  }

  dispose(): void {
    this.fireUpdateSoon.cancel();
    this.closeEngine();
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async createEngine(): Promise<Engine> {
    // Loading the caller's code, loading the engine's and opening the stores are separate steps, so that the editor stays responsive.
    const [{ Engine }, connection] = await Promise.all([
      pause(0).then(() => import('../engine/engine')),
      this.account.connection(),
    ]);
    await pause(0);
    const engine = new Engine({
      // VS Code patches the global `fetch` with the user's proxy and certificates.
      fetch: (url, init) => fetch(url, init),
      log: this.log,
      workerScript: this.workerScript,
      offline: isOffline(),
      feedMirror: feedMirror(),
      connection,
    });
    engine.events.on('update', (id) => this.noteUpdate(id));
    engine.events.on('problems', () => this.statusEmitter.fire());
    return engine;
  }

  private changeSource(change: AccountChange): void {
    this.sourceSignal = this.source.start();
    this.willChangeSourceEmitter.fire(change);
    this.updated = new Set();
    this.closeEngine();
    this.sourceEmitter.fire(change);
  }

  private closeEngine(): void {
    this.current?.then((engine) => engine.close()).catch(() => undefined);
    this.current = undefined;
    this.loaded = undefined;
  }

  private noteUpdate(id: string | undefined): void {
    this.updated = id === undefined ? undefined : this.updated?.add(id);
    this.fireUpdateSoon();
  }

  private fireUpdate(): void {
    const ids = this.updated;
    this.updated = new Set();
    this.updateEmitter.fire(ids);
  }
}
