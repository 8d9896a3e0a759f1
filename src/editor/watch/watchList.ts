import * as vscode from 'vscode';
import { errorMessage } from '../../base/errors';
import { HOUR } from '../../base/time';
import type { StoredAlert, WatchStore } from '../../cve/watch/watchStore';
import type { CveRecord } from '../../model/records';
import type { Account } from '../account/account';
import type { CveData } from '../cveData';

const MAX_RECORDS = 20;

/** This window's view of the watch list and its alerts. Nothing is read before `ready`. */
export class WatchList implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;
  readonly seen = new SeenRecords();
  private readonly subscriptions: vscode.Disposable;
  private opening: Promise<WatchStore> | undefined;
  private firstRead: Promise<void> | undefined;
  private watched = new Set<string>();
  private stored: readonly StoredAlert[] = [];

  constructor(
    private readonly account: Account,
    cveData: CveData,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.changeEmitter,
      cveData.onWillChangeSource(() => this.forgetAccount()),
    );
  }

  get ids(): string[] {
    return [...this.watched];
  }

  get alerts(): readonly StoredAlert[] {
    return this.stored;
  }

  has(id: string): boolean {
    return this.watched.has(id);
  }

  /** Resolves once the list has been read. It never rejects. */
  ready(): Promise<void> {
    return (this.firstRead ??= this.reload());
  }

  /** Another window may have changed the list. */
  reload(): Promise<void> {
    return this.useOrLog(() => undefined);
  }

  /** Runs `work` on the store, then shows what it has changed. */
  async use<T>(work: (store: WatchStore) => T | Promise<T>): Promise<T> {
    this.opening ??= import('../../cve/watch/watchStore').then(({ createWatchStore }) =>
      createWatchStore(this.log),
    );
    const store = await this.opening;
    const result = await work(store);
    const source = await this.account.serviceUrl();
    const [ids, alerts] = store.exists() ? [store.watchedIds(), store.alerts(source)] : [[], []];
    if (JSON.stringify([ids, alerts]) !== JSON.stringify([this.ids, this.alerts])) {
      this.watched = new Set(ids);
      this.stored = alerts;
      this.changeEmitter.fire();
    }
    return result;
  }

  dispose(): void {
    this.subscriptions.dispose();
    void this.opening?.then((store) => store.close());
  }

  private useOrLog(work: (store: WatchStore) => unknown): Promise<void> {
    return this.use(work).then(
      () => undefined,
      (error: unknown) => this.log.error(errorMessage(error)),
    );
  }

  /** An alert may be about a CVE that only the service's findings have, and drawing its row looks it up. */
  private forgetAccount(): void {
    this.seen.clear();
    this.stored = [];
    void this.useOrLog(() => this.changeEmitter.fire());
  }
}

/** The records that hovers and pages showed in the last hour. Newer data may have arrived since. */
class SeenRecords {
  private recent: { readonly record: CveRecord; readonly time: number }[] = [];

  add(records: readonly CveRecord[]): void {
    const time = Date.now();
    this.recent = [...records.map((record) => ({ record, time })), ...this.recent].slice(0, MAX_RECORDS);
  }

  get(id: string): CveRecord | undefined {
    return this.recent.find(({ record, time }) => record.id === id && Date.now() - time < HOUR)?.record;
  }

  clear(): void {
    this.recent = [];
  }
}
