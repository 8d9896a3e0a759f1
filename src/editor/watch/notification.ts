import * as v from 'valibot';
import * as vscode from 'vscode';
import { plainLabel } from '../../base/escape';
import type { NewAlert } from '../../cve/watch/recheck';
import { execute } from '../commands';
import { setting } from '../settings';

const NAMED_IDS = 3;
const STOP = 'Stop Notifying';

/** One notification for all the alerts of a check. */
export async function notifyOfAlerts(newAlerts: readonly NewAlert[]): Promise<void> {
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
