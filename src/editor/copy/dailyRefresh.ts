import * as v from 'valibot';
import * as vscode from 'vscode';
import { isCancellation, errorMessage } from '../../base/errors';
import { HOUR, MINUTE } from '../../base/time';
import { hasCopy } from '../../cve/copy/presence';
import type { CveData } from '../cveData';
import { isOffline, setting } from '../settings';

const SETTING = 'copy.refreshDaily';
/** The window gets to start first. */
const FIRST_CHECK_MS = MINUTE;
const CHECK_MS = HOUR;
/** A download that fails near its end should not be repeated every hour. */
const RETRY_MS = 4 * HOUR;

/** Keeps an existing copy up to date, when the user has asked for that. A failure goes to the log only. */
export class DailyRefresh implements vscode.Disposable {
  private readonly subscription: vscode.Disposable;
  private timer: NodeJS.Timeout | undefined;
  private isDisposed = false;

  constructor(
    private readonly cveData: CveData,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.schedule(FIRST_CHECK_MS);
    this.subscription = vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(`cveLens.${SETTING}`)) {
        this.schedule(0);
      }
    });
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.timer);
    this.subscription.dispose();
  }

  private schedule(delayMs: number): void {
    clearTimeout(this.timer);
    if (!this.isDisposed) {
      this.timer = setTimeout(() => void this.check(), delayMs);
    }
  }

  private async check(): Promise<void> {
    try {
      if (setting(SETTING, v.boolean(), false) && !isOffline() && hasCopy()) {
        await (await import('./actions')).refreshIfDue(this.cveData, this.log);
      }
      this.schedule(CHECK_MS);
    } catch (error) {
      if (!isCancellation(error)) {
        this.log.warn(`The offline copy was not refreshed. ${errorMessage(error)}`);
      }
      this.schedule(RETRY_MS);
    }
  }
}
