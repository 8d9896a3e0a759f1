import * as vscode from 'vscode';
import { messageOf } from '../../core/errors';
import type { StoredAlert, WatchStore } from '../../intel/watch/store';

/** This window's view of the watch list and its alerts. Nothing is read before `ready`. */
export class WatchList implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;
  private opening: Promise<WatchStore> | undefined;
  private firstRead: Promise<void> | undefined;
  private watched = new Set<string>();
  private stored: readonly StoredAlert[] = [];

  constructor(private readonly log: vscode.LogOutputChannel) {}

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
    return this.use(() => undefined).catch((error: unknown) => this.log.error(messageOf(error)));
  }

  /** Runs `work` on the store, then shows what it has changed. */
  async use<T>(work: (store: WatchStore) => T | Promise<T>): Promise<T> {
    this.opening ??= import('../../intel/watch/store').then(({ createWatchStore }) =>
      createWatchStore(this.log),
    );
    const store = await this.opening;
    const result = await work(store);
    const [ids, alerts] = store.exists() ? [store.watchedIds(), store.alerts()] : [[], []];
    if (JSON.stringify([ids, alerts]) !== JSON.stringify([this.ids, this.alerts])) {
      this.watched = new Set(ids);
      this.stored = alerts;
      this.changeEmitter.fire();
    }
    return result;
  }

  dispose(): void {
    this.changeEmitter.dispose();
    void this.opening?.then((store) => store.close());
  }
}
