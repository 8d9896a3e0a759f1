import { debounce } from 'es-toolkit';
import * as vscode from 'vscode';
import { errorMessage } from '../../base/errors';
import { isCveId } from '../../model/ids';
import { Task } from '../../base/task';
import { HOUR, SECOND } from '../../base/time';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import type { Session } from '../session';
import type { WorkspaceSuppressions } from '../suppressions/workspaceSuppressions';
import { notifyOfAlerts } from './notification';
import type { WatchList } from './watchList';

/** Long enough for the workspace's findings and suppressions to join one check, and so one notification. */
const SETTLE_MS = 3 * SECOND;

/** Rechecks the watched CVEs and the workspace's: those that are due every hour, and all on a refresh. */
export class Monitor implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable;
  private readonly hourly = setInterval(() => this.schedule(), HOUR);
  private readonly checking = new Task(
    (signal) => this.checkAll(signal),
    (error) => this.session.log.error(`The watch list was not checked: ${errorMessage(error)}`),
  );
  private readonly schedule = debounce(() => this.checking.request(), SETTLE_MS);
  private readonly scheduleSoon = debounce(() => this.checking.request(), SETTLE_MS / 10);
  private force = false;

  constructor(
    private readonly session: Session,
    private readonly watchList: WatchList,
    private readonly findings: WorkspaceFindings,
    private readonly suppressions: WorkspaceSuppressions,
  ) {
    this.subscriptions = vscode.Disposable.from(
      findings.onDidChange(() => this.schedule()),
      suppressions.onDidChange(() => this.schedule()),
      this.checking,
      session.onWillChangeAccount(() => this.checking.cancel()),
      session.onDidChangeAccount(() => this.forceCheck()),
      session.onDidRefresh(() => this.forceCheck()),
    );
    this.schedule();
  }

  /** Compares what the user saw of a CVE with the newest data. */
  async startWatching(id: string): Promise<void> {
    const seen = this.watchList.seen.get(id);
    const [{ setBaseline }, engine] = await Promise.all([
      import('../../cve/watch/baseline'),
      this.session.engine(),
    ]);
    await this.watchList.use((store) => setBaseline(engine, store, id, seen));
    await this.check([id], true);
  }

  dispose(): void {
    clearInterval(this.hourly);
    this.schedule.cancel();
    this.scheduleSoon.cancel();
    this.subscriptions.dispose();
  }

  private forceCheck(): void {
    this.force = true;
    this.scheduleSoon();
  }

  private async checkAll(signal: AbortSignal): Promise<void> {
    const [{ entries }] = await Promise.all([this.suppressions.load(), this.watchList.reload()]);
    const { findings, loading } = this.findings.current;
    if (loading) {
      // The next check is scheduled when loading ends.
      return;
    }
    const ids = new Set([
      ...this.watchList.ids,
      ...entries.flatMap(({ cves }) => cves),
      ...findings.flatMap(({ origin, file, finding }) =>
        origin === 'project' || file ? (finding.cve_identifiers ?? []) : [],
      ),
    ]);
    signal.throwIfAborted();
    const { force } = this;
    this.force = false;
    await this.check([...ids].filter(isCveId), force);
  }

  private async check(ids: readonly string[], force: boolean): Promise<void> {
    if (ids.length > 0) {
      const [{ recheck }, engine] = await Promise.all([
        import('../../cve/watch/recheck'),
        this.session.engine(),
      ]);
      const { scoring } = this.session;
      void notifyOfAlerts(
        await this.watchList.use((store) => recheck(engine, store, ids, { scoring, force })),
      );
    }
  }
}
