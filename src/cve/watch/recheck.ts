import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Alert, alertsBetween, nextBaseline } from './alerts';
import type { Scoring } from '../../model/models';
import { affectsVerdict } from '../../model/sources';
import { DAY, HOUR, SECOND } from '../../base/time';
import { PUBLIC_FEEDS, type WatchStore } from './database';
import type { IdLookUp } from '../lookUp/idLookUp';

export interface NewAlert extends Alert {
  readonly id: string;
}

export interface WatchSource extends IdLookUp {
  readonly service: { readonly url: string } | undefined;
}

/** What the store files a source's baselines and alerts under. */
export function sourceKey({ service }: WatchSource): string {
  return service?.url ?? PUBLIC_FEEDS;
}

/** Stores an alert for each advisory that has appeared for a package, and returns those that are new. */
export function alertOfAdvisories(
  store: WatchStore,
  advisories: readonly { readonly id: string; readonly packageTitle: string }[],
): NewAlert[] {
  return advisories
    .map(({ id, packageTitle }) => ({
      id,
      kind: `advisory ${packageTitle}`,
      message: `new advisory for ${packageTitle}`,
      quiet: false,
    }))
    .filter((alert) => store.addAlert(alert.id, PUBLIC_FEEDS, alert));
}

/** How many CVEs are written before other work may run. */
const BATCH = 50;

/**
 * Checks those of the CVEs that are due, or all of them if `force` is set, and returns what is new.
 * Once `signal` has aborted, nothing more is stored.
 * The first check of a CVE only sets its baseline. Each source has its own, as sources disagree.
 */
export async function recheck(
  engine: WatchSource,
  store: WatchStore,
  ids: readonly string[],
  { scoring, force, signal }: { scoring: Scoring; force: boolean; signal?: AbortSignal },
): Promise<NewAlert[]> {
  const source = sourceKey(engine);
  const retryAt = Date.now() + HOUR;
  const due: string[] = [];
  for (let start = 0; start < ids.length; start += BATCH) {
    signal?.throwIfAborted();
    due.push(
      ...store.claim(
        ids.slice(start, start + BATCH),
        source,
        force ? Number.MAX_SAFE_INTEGER : Date.now(),
        retryAt,
      ),
    );
    await nextTurn();
  }
  const answers = await engine.lookUp(due, { depth: 'summary', fresh: true, graceMs: 2 * SECOND });
  const newAlerts: NewAlert[] = [];
  for (const [index, { id, records, problems }] of [...answers.values()].entries()) {
    signal?.throwIfAborted();
    const isComplete = !problems.some((problem) => affectsVerdict(problem.source));
    for (const record of records) {
      const alerts = store.advance(id, source, isComplete ? Date.now() + DAY : retryAt, (before) => ({
        baseline: nextBaseline(before, record),
        alerts: alertsBetween(before, record, scoring),
      }));
      newAlerts.push(...alerts.map((alert) => ({ ...alert, id })));
    }
    if (index % BATCH === 0) {
      await nextTurn();
    }
  }
  return newAlerts;
}
