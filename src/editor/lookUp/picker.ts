import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { isCancellation, messageOf } from '../../core/errors';
import { distinctIds } from '../../core/ids';
import { SECOND } from '../../core/time';
import { assessAnswer, worstFirst } from '../../core/verdict';
import { searchCves } from '../../intel/search';
import type { Session } from '../session';
import { answerItem, type LookUpItem, noteItem, pendingItem, searchItem, separator } from './items';

/** `CVE-2021-4422` is an id too, so wait to see whether another digit comes. */
const TYPING_PAUSE_MS = 200;
const TIMEOUT_MS = 10 * SECOND;
const MAX_IDS = 500;
const MAX_MATCHES = 5;
const UNFINISHED_ID = /^(c|cv|cve|(cve|ghsa|pysec|rustsec)[-_\u2010-\u2015]\S*)$/i;

/** Offers the ids in whatever is typed or pasted, worst first; a search for other text; else the recent ids. */
export function pickItem(
  session: Session,
  recentIds: readonly string[],
  text: string,
): Promise<LookUpItem | undefined> {
  const picker = vscode.window.createQuickPick<LookUpItem>();
  picker.title = 'Look Up CVE';
  picker.placeholder = 'Type an id, paste text that holds ids, or type words to search for';
  picker.value = text;
  let question = new AbortController();

  const update = (): void => {
    question.abort();
    const { signal } = (question = new AbortController());
    offer(picker, session, recentIds, signal)
      .catch((error: unknown) => {
        if (!signal.aborted && !isCancellation(error)) {
          picker.items = [noteItem(messageOf(error))];
        }
      })
      .finally(() => {
        picker.busy &&= signal.aborted;
      });
  };

  return new Promise((resolve) => {
    picker.onDidChangeValue(update);
    picker.onDidAccept(() => {
      const [item] = picker.selectedItems;
      if (item?.id ?? item?.query) {
        resolve(item);
        picker.hide();
      }
    });
    picker.onDidHide(() => {
      resolve(undefined);
      question.abort();
      picker.dispose();
    });
    update();
    picker.show();
  });
}

async function offer(
  picker: vscode.QuickPick<LookUpItem>,
  session: Session,
  recentIds: readonly string[],
  signal: AbortSignal,
): Promise<void> {
  const text = picker.value.trim();
  const typedIds = distinctIds(text);
  if (typedIds.length > MAX_IDS) {
    picker.items = [noteItem(`This text holds ${typedIds.length} ids, past the limit of ${MAX_IDS}.`)];
    return;
  }
  if (text && typedIds.length === 0 && !UNFINISHED_ID.test(text)) {
    await offerMatches(picker, session, text, signal);
    return;
  }
  const isRecent = typedIds.length === 0;
  const ids = isRecent ? recentIds.filter((id) => id.toUpperCase().startsWith(text.toUpperCase())) : typedIds;
  if (ids.length === 0) {
    picker.items = text ? [noteItem('Not a whole id yet. One looks like CVE-2021-44228.')] : [];
    return;
  }
  const heading = isRecent ? [separator('recently looked up')] : [];
  picker.items = [...heading, ...ids.map(pendingItem)];
  picker.busy = true;
  await sleep(isRecent ? 0 : TYPING_PAUSE_MS, undefined, { signal });
  const engine = await session.engine();
  const options = { depth: 'glance', priority: 'asked', timeoutMs: TIMEOUT_MS, signal } as const;
  const answers = [...(await engine.lookUp(ids, options)).values()];
  signal.throwIfAborted();
  const { scoring } = session;
  if (!isRecent) {
    answers.sort((a, b) => worstFirst(assessAnswer(a, scoring), assessAnswer(b, scoring)));
  }
  picker.items = [...heading, ...answers.map((answer) => answerItem(answer, scoring))];
}

/** The best few matches, above the way on to the full search. */
async function offerMatches(
  picker: vscode.QuickPick<LookUpItem>,
  session: Session,
  query: string,
  signal: AbortSignal,
): Promise<void> {
  picker.items = [searchItem(query)];
  picker.busy = true;
  await sleep(TYPING_PAUSE_MS, undefined, { signal });
  const { records } = await searchCves(await session.engine(), query, session.scoring, {
    limit: MAX_MATCHES,
    signal,
  });
  signal.throwIfAborted();
  const matches = records.map((record) =>
    answerItem({ id: record.identifier, records: [record], problems: [] }, session.scoring),
  );
  picker.items = [...matches, searchItem(query)];
}
