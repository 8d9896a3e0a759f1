import * as vscode from 'vscode';
import { isCancellation, messageOf } from '../../core/errors';
import { isCveId } from '../../core/ids';
import { HOUR, SECOND } from '../../core/time';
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
  private timer: NodeJS.Timeout | undefined;
  private running = Promise.resolve();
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
      session.onDidChangeAccount(() => {
        this.force = true;
        this.schedule(SETTLE_MS / 10);
      }),
      session.onDidRefresh(() => {
        this.force = true;
        this.schedule(SETTLE_MS / 10);
      }),
    );
    this.schedule();
  }

  /** Sets the baseline of a CVE that has just been watched. */
  checkNow(id: string): Promise<void> {
    return this.check([id], true);
  }

  dispose(): void {
    clearInterval(this.hourly);
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private schedule(delay = SETTLE_MS): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.running = this.running
        .then(() => this.checkAll())
        .catch((error: unknown) => {
          if (!isCancellation(error)) {
            this.session.log.error(`The watch list was not checked: ${messageOf(error)}`);
          }
        });
    }, delay);
  }

  private async checkAll(): Promise<void> {
    const [{ entries }] = await Promise.all([this.suppressions.load(), this.watchList.reload()]);
    const { findings, loading } = this.findings.current;
    if (loading) {
      // Its end schedules the next try.
      return;
    }
    const ids = new Set([
      ...this.watchList.ids,
      ...entries.flatMap(({ cves }) => cves),
      ...findings.flatMap(({ origin, file, finding }) =>
        origin === 'project' || file ? (finding.cve_identifiers ?? []) : [],
      ),
    ]);
    const { force } = this;
    this.force = false;
    await this.check([...ids].filter(isCveId), force);
  }

  private async check(ids: readonly string[], force: boolean): Promise<void> {
    if (ids.length > 0) {
      const [{ recheck }, engine] = await Promise.all([
        import('../../intel/watch/recheck'),
        this.session.engine(),
      ]);
      const { scoring } = this.session;
      void notifyOfAlerts(
        await this.watchList.use((store) => recheck(engine, store, ids, { scoring, force })),
      );
    }
  }
}
