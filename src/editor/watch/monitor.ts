import { debounce } from 'es-toolkit';
import * as v from 'valibot';
import * as vscode from 'vscode';
import type { NewAdvisory } from '../../scan/newAdvisories';
import { errorMessage } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import type { NewAlert } from '../../cve/watch/recheck';
import { isCveId } from '../../model/ids';
import { Task } from '../../base/task';
import { HOUR, SECOND } from '../../base/time';
import { execute } from '../commands';
import type { CveData } from '../cveData';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { type ScoringSettings, setting } from '../settings';
import type { WorkspaceSuppressions } from '../suppressions/workspaceSuppressions';
import type { WatchList } from './watchList';

const NAMED_IDS = 3;
const STOP = 'Stop Notifying';

/** Long enough for the workspace's findings and suppressions to join one check, and so one notification. */
const SETTLE_MS = 3 * SECOND;

/** Rechecks the watched CVEs and the workspace's: those that are due every hour, and all on a refresh. */
export class Monitor implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable;
  private readonly hourly = setInterval(() => this.schedule(), HOUR);
  private readonly checking = new Task(
    (signal) => this.checkAll(signal),
    (error) => this.log.error(`The watch list was not checked: ${errorMessage(error)}`),
  );
  private readonly schedule = debounce(() => this.checking.request(), SETTLE_MS);
  private readonly scheduleSoon = debounce(() => this.checking.request(), SETTLE_MS / 10);
  private force = false;

  constructor(
    private readonly cveData: CveData,
    private readonly settings: ScoringSettings,
    private readonly log: vscode.LogOutputChannel,
    private readonly watchList: WatchList,
    private readonly findings: WorkspaceFindings,
    private readonly suppressions: WorkspaceSuppressions,
  ) {
    this.subscriptions = vscode.Disposable.from(
      findings.onDidChange(() => this.schedule()),
      suppressions.onDidChange(() => this.schedule()),
      this.checking,
      cveData.onWillChangeSource(() => this.checking.cancel()),
      cveData.onDidChangeSource(() => this.forceCheck()),
      cveData.onDidRefresh(() => this.forceCheck()),
    );
    this.schedule();
  }

  /** Compares what the user saw of a CVE with the newest data. */
  async startWatching(id: string): Promise<void> {
    const seen = this.watchList.seen.get(id);
    const [{ setBaseline }, engine] = await Promise.all([
      import('../../cve/watch/baseline'),
      this.cveData.engine(),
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
      ...findings.flatMap(({ origin, file, cveIds }) => (origin === 'project' || file ? cveIds : [])),
    ]);
    const advisories = await this.findings.takeNewAdvisories();
    signal.throwIfAborted();
    const { force } = this;
    this.force = false;
    await this.check([...ids].filter(isCveId), force, advisories);
  }

  private async check(
    ids: readonly string[],
    force: boolean,
    advisories: readonly NewAdvisory[] = [],
  ): Promise<void> {
    if (ids.length + advisories.length > 0) {
      const [{ alertOfAdvisories, recheck }, engine] = await Promise.all([
        import('../../cve/watch/recheck'),
        this.cveData.engine(),
      ]);
      const { scoring } = this.settings;
      void notifyOfAlerts(
        await this.watchList.use(async (store) => [
          ...alertOfAdvisories(store, advisories),
          ...(await recheck(engine, store, ids, { scoring, force, signal: engine.signal })),
        ]),
      );
    }
  }
}

/** One notification for all the alerts of a check. */
async function notifyOfAlerts(newAlerts: readonly NewAlert[]): Promise<void> {
  const alerts = newAlerts
    .filter(({ quiet }) => !quiet)
    .sort((a, b) => Number(b.kind === 'exploited') - Number(a.kind === 'exploited'));
  const [first] = alerts;
  if (!first || !setting('watch.notifications', v.boolean(), true)) {
    return;
  }
  const ids = [...new Set(alerts.map(({ id }) => id))];
  const named = ids
    .slice(0, NAMED_IDS)
    .map((id) => `${id}: ${alerts.find((alert) => alert.id === id)?.message ?? ''}.`);
  const others = ids.length > NAMED_IDS ? [`${ids.length - NAMED_IDS} more changed.`] : [];
  const show = ids.length === 1 ? 'Show History' : 'Show Changes';
  const choice = await vscode.window.showWarningMessage(
    plainLabel([...named, ...others].join(' ')),
    show,
    STOP,
  );
  if (choice === STOP) {
    await vscode.workspace.getConfiguration('cveLens').update('watch.notifications', false, true);
  } else if (choice) {
    await (ids.length === 1
      ? execute('cveLens.openChange', first.id)
      : vscode.commands.executeCommand('cveLens.watchList.focus'));
  }
}
