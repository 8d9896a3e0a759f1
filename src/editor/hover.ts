import * as vscode from 'vscode';
import { isCancellation, errorMessage } from '../base/errors';
import { escapeMarkdown } from '../base/escape';
import { SECOND } from '../base/time';
import { answerMarkdown } from './answerMarkdown';
import { toAbortSignal } from './cancellation';
import type { CveData } from './cveData';
import { idAt } from './idTarget';
import type { WorkspaceImpacts } from './impact/workspaceImpacts';
import type { ScoringSettings } from './settings';
import type { WatchList } from './watch/watchList';

/** After this a hover shows what is known, and names what is still loading. */
const TIMEOUT_MS = 4 * SECOND;
const GRACE_MS = 400;

export function registerHover(
  cveData: CveData,
  settings: ScoringSettings,
  log: vscode.LogOutputChannel,
  watchList: WatchList,
  impacts: WorkspaceImpacts,
): vscode.Disposable {
  return vscode.languages.registerHoverProvider('*', {
    async provideHover(document, position, token) {
      const found = idAt(document, position);
      if (!found) {
        return undefined;
      }
      try {
        impacts.allow(found.id);
        // The request runs beside the look-up.
        void impacts.get(found.id);
        const [engine] = await Promise.all([cveData.engine(), watchList.ready()]);
        const answer = await engine.lookUpOne(found.id, {
          depth: 'quick',
          priority: 'asked',
          timeoutMs: TIMEOUT_MS,
          graceMs: GRACE_MS,
          signal: toAbortSignal(token),
        });
        watchList.seen.add(answer.records);
        const impact = await impacts.soon(found.id);
        return new vscode.Hover(
          answerMarkdown(answer, cveData, settings, { impact, isWatched: (id) => watchList.has(id) }),
          found.range,
        );
      } catch (error) {
        if (isCancellation(error)) {
          return undefined;
        }
        log.error(errorMessage(error));
        const message = new vscode.MarkdownString(
          escapeMarkdown(`${found.id} · Unknown: ${errorMessage(error)}`),
        );
        return new vscode.Hover(message, found.range);
      }
    },
  });
}
