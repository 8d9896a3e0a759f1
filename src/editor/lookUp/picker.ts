import { setTimeout as sleep } from 'node:timers/promises';
import { throttle } from 'es-toolkit';
import * as vscode from 'vscode';
import { isCancellation, errorMessage } from '../../base/errors';
import { distinctIds } from '../../model/ids';
import type { Impact } from '../../model/impact';
import { Latest } from '../../base/latest';
import { SECOND } from '../../base/time';
import { assessAnswer, type Assessment, UNKNOWN, worstFirst } from '../../model/verdict';
import { searchCves } from '../../cve/search';
import { inSlices } from '../../base/slices';
import type { CveData } from '../cveData';
import type { WorkspaceImpacts } from '../impact/workspaceImpacts';
import type { ScoringSettings } from '../settings';
import {
  answerItem,
  failedItem,
  type LookUpItem,
  noteItem,
  pendingItem,
  searchItem,
  separatorItem,
  withImpact,
} from './items';

/** `CVE-2021-4422` is an id too, so wait to see whether another digit comes. */
const TYPING_PAUSE_MS = 200;
const TIMEOUT_MS = 10 * SECOND;
const REDRAW_INTERVAL_MS = 100;
const MAX_IDS = 500;
const MAX_MATCHES = 5;
const UNFINISHED_ID = /^(c|cv|cve|(cve|ghsa|pysec|rustsec)[-_\u2010-\u2015]\S*)$/i;

/** Offers the ids in whatever is typed or pasted, worst first; a search for other text; else the recent ids. */
export function pickItem(
  cveData: CveData,
  settings: ScoringSettings,
  impacts: WorkspaceImpacts,
  recentIds: readonly string[],
  text: string,
): Promise<LookUpItem | undefined> {
  const picker = vscode.window.createQuickPick<LookUpItem>();
  picker.title = 'Look Up CVE';
  picker.placeholder = 'Type an id, paste text that contains ids, or type words to search for';
  picker.value = text;
  const latest = new Latest();
  const signOut = cveData.onWillChangeSource(({ leftService }) => leftService && picker.hide());

  const update = (): void => {
    const signal = latest.start();
    offer(picker, cveData, settings, impacts, recentIds, signal)
      .catch((error: unknown) => {
        if (!signal.aborted && !isCancellation(error)) {
          picker.items = [noteItem(errorMessage(error))];
        }
      })
      .finally(() => {
        picker.busy &&= signal.aborted;
      });
  };

  return new Promise((resolve) => {
    picker.onDidChangeValue(update);
    picker.onDidAccept(() => {
      // Enter can come before the list has caught up with a pasted id.
      const item = picker.selectedItems[0] ?? picker.items.find(({ id }) => id);
      if (item?.id ?? item?.query) {
        resolve(item);
        picker.hide();
      }
    });
    picker.onDidHide(() => {
      resolve(undefined);
      latest.cancel();
      signOut.dispose();
      picker.dispose();
    });
    update();
    picker.show();
  });
}

async function offer(
  picker: vscode.QuickPick<LookUpItem>,
  cveData: CveData,
  settings: ScoringSettings,
  impacts: WorkspaceImpacts,
  recentIds: readonly string[],
  signal: AbortSignal,
): Promise<void> {
  const text = picker.value.trim();
  const typedIds = distinctIds(text);
  if (typedIds.length > MAX_IDS) {
    picker.items = [noteItem(`This text has ${typedIds.length} ids, more than the limit of ${MAX_IDS}.`)];
    return;
  }
  typedIds.forEach((id) => impacts.allow(id));
  if (text && typedIds.length === 0 && !UNFINISHED_ID.test(text)) {
    await offerMatches(picker, cveData, settings, text, signal);
    return;
  }
  const isRecent = typedIds.length === 0;
  const ids = isRecent ? recentIds.filter((id) => id.toUpperCase().startsWith(text.toUpperCase())) : typedIds;
  if (ids.length === 0) {
    picker.items = text ? [noteItem('The id is incomplete. Example: CVE-2021-44228.')] : [];
    return;
  }
  await offerAnswers(picker, cveData, settings, impacts, ids, isRecent, signal);
}

/** Shows each answer as it arrives. Typed ids that affect the project come first, then the worst. */
async function offerAnswers(
  picker: vscode.QuickPick<LookUpItem>,
  cveData: CveData,
  settings: ScoringSettings,
  impacts: WorkspaceImpacts,
  ids: readonly string[],
  isRecent: boolean,
  signal: AbortSignal,
): Promise<void> {
  const hasProject = Boolean(vscode.workspace.workspaceFolders?.length);
  const answered = new Map<string, { item: LookUpItem; assessment: Assessment }>();
  const impactOf = (id: string): Impact | undefined =>
    answered.has(id) && hasProject ? impacts.last(id) : undefined;
  const affects = (id: string): number => Number(impactOf(id)?.status === 'affected');
  const itemOf = (id: string): LookUpItem =>
    withImpact(answered.get(id)?.item ?? pendingItem(id), impactOf(id));
  const worstAnswerFirst = (...pair: [string, string]): number => {
    const [a, b] = pair.map((id) => answered.get(id)?.assessment);
    return a && b ? worstFirst(a, b) : Number(!a) - Number(!b);
  };
  const draw = (): void =>
    replaceItems(
      picker,
      isRecent
        ? [separatorItem('recently looked up'), ...ids.map(itemOf)]
        : ids.toSorted((a, b) => affects(b) - affects(a) || worstAnswerFirst(a, b)).map(itemOf),
    );
  const drawSoon = throttle(draw, REDRAW_INTERVAL_MS, { signal, edges: ['trailing'] });
  const subscription = impacts.onDidChange(drawSoon);
  signal.addEventListener('abort', () => void subscription.dispose());

  picker.items = [];
  picker.busy = true;
  draw();
  await sleep(isRecent ? 0 : TYPING_PAUSE_MS, undefined, { signal });
  const engine = await cveData.engine();
  const options = { depth: 'quick', priority: 'asked', timeoutMs: TIMEOUT_MS, signal } as const;
  const lookUp = async (id: string): Promise<void> => {
    const answer = await engine.lookUpOne(id, options);
    const { scoring } = settings;
    answered.set(id, {
      item: answerItem(answer, scoring, cveData.isSample),
      assessment: assessAnswer(answer, scoring),
    });
    drawSoon();
  };
  const lookUps: Promise<void>[] = [];
  for await (const id of inSlices(ids, signal)) {
    lookUps.push(
      lookUp(id).catch((error: unknown) => {
        answered.set(id, { item: failedItem(id, errorMessage(error)), assessment: UNKNOWN });
        drawSoon();
      }),
    );
  }
  await Promise.all(lookUps);
  drawSoon.flush();
}

/** Keeps the focus on the row that the user has moved it to. */
function replaceItems(picker: vscode.QuickPick<LookUpItem>, items: readonly LookUpItem[]): void {
  const activeId = picker.activeItems[0]?.id;
  const firstId = picker.items.find(({ id }) => id)?.id;
  picker.items = items;
  if (firstId && activeId && activeId !== firstId) {
    picker.activeItems = items.filter(({ id }) => id === activeId);
  }
}

/** The best few matches, followed by a row that opens the full search. */
async function offerMatches(
  picker: vscode.QuickPick<LookUpItem>,
  cveData: CveData,
  settings: ScoringSettings,
  query: string,
  signal: AbortSignal,
): Promise<void> {
  picker.items = [searchItem(query)];
  picker.busy = true;
  await sleep(TYPING_PAUSE_MS, undefined, { signal });
  const { records } = await searchCves(await cveData.engine(), query, settings.scoring, {
    limit: MAX_MATCHES,
    signal,
  });
  signal.throwIfAborted();
  const matches = records.map((record) =>
    answerItem({ id: record.id, records: [record], problems: [] }, settings.scoring),
  );
  picker.items = [...matches, searchItem(query)];
}
