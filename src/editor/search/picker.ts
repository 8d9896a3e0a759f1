import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { describeCopySource } from '../../model/copySource';
import { forLog, isCancellation, LensError, errorMessage } from '../../base/errors';
import { distinctIds } from '../../model/ids';
import { Latest } from '../../base/latest';
import { parseCveQuery, QueryError } from '../../query/parse';
import { formatDay } from '../../base/time';
import { count, formatNumber, joinParts } from '../../model/wording';
import { describeMissingFeeds } from '../../cve/copy/describe';
import { searchCves } from '../../cve/search';
import type { CveData } from '../cveData';
import { noteItem } from '../lookUp/items';
import type { ScoringSettings } from '../settings';
import {
  type SearchChoice,
  completionItems,
  DOWNLOAD_ITEM,
  errorItem,
  idItem,
  recordItem,
  type SearchItem,
} from './items';

const TITLE = 'Search CVEs';
const MAX_RESULTS = 100;
const TYPING_PAUSE_MS = 60;

const SAVE = { iconPath: new vscode.ThemeIcon('bookmark'), tooltip: 'Save Query to the Sidebar' };
const EXPORT = { iconPath: new vscode.ThemeIcon('export'), tooltip: 'Export All Results...' };

interface Rows {
  readonly title: string;
  readonly items: SearchItem[];
  readonly buttons: vscode.QuickInputButton[];
  /** The row that gets the focus. */
  readonly first: SearchItem | undefined;
}

/** Shows the matches of a query as it is typed. */
export class SearchPicker {
  /** Undefined if the user dismisses it. */
  readonly choice: Promise<SearchChoice | undefined>;

  private readonly picker = vscode.window.createQuickPick<SearchItem>();
  private readonly latest = new Latest();
  private runningSearches = 0;
  /** The text that the rows are for, and the row that was given the focus. */
  private shown: { readonly text: string; readonly first: SearchItem | undefined } | undefined;

  constructor(
    private readonly cveData: CveData,
    private readonly settings: ScoringSettings,
    private readonly log: vscode.LogOutputChannel,
    text: string,
  ) {
    const { picker } = this;
    picker.title = TITLE;
    picker.placeholder = 'Words, "a phrase" or filters, as in: vendor:apache score:>10 -verdict:exploited';
    picker.value = text;

    this.choice = new Promise((resolve) => {
      const end = (choice?: SearchChoice): void => {
        resolve(choice);
        this.latest.cancel();
        subscriptions.dispose();
      };
      const subscriptions = vscode.Disposable.from(
        picker.onDidChangeValue(() => this.update()),
        cveData.onWillChangeSource(({ leftService }) => leftService && end()),
        cveData.onDidChangeSource(() => this.update()),
        cveData.onDidRefresh(() => this.update()),
        settings.onDidChange(() => this.update()),
        picker.onDidTriggerButton((button) =>
          end({ action: button === SAVE ? 'save' : 'export', query: picker.value.trim() }),
        ),
        picker.onDidAccept(async () => {
          const { choice, completed } = (await this.acceptedItem()) ?? {};
          if (choice) {
            end(choice);
          } else if (completed) {
            picker.value = completed;
            void this.update();
          }
        }),
        picker.onDidHide(() => end()),
        picker,
      );
    });
    void this.update();
    picker.show();
  }

  /** Enter can come before the rows for the last keys. It then takes the first of those. */
  private async acceptedItem(): Promise<SearchItem | undefined> {
    const { value, selectedItems } = this.picker;
    if (this.shown?.text === value) {
      return selectedItems[0] ?? this.shown.first;
    }
    await this.update();
    return this.shown?.text === value && this.picker.value === value ? this.shown.first : undefined;
  }

  /** Asks for the current text. The answer to any earlier one is dropped. */
  private async update(): Promise<void> {
    const signal = this.latest.start();
    const text = this.picker.value;
    this.picker.busy = true;
    try {
      parseCveQuery(text);
      // The search runs during the pause. It can't be stopped, so keys that come meanwhile don't start more.
      const pause = sleep(TYPING_PAUSE_MS, undefined, { signal });
      if (this.runningSearches > 0) {
        await pause;
      }
      const [{ title, items, buttons, first }] = await Promise.all([this.findRows(text, signal), pause]);
      signal.throwIfAborted();
      this.show(title, items, buttons);
      this.picker.activeItems = first ? [first] : [];
      this.shown = { text, first };
    } catch (error) {
      if (!signal.aborted && !isCancellation(error)) {
        this.showError(text, error);
      }
    }
  }

  private async findRows(text: string, signal: AbortSignal): Promise<Rows> {
    this.runningSearches++;
    try {
      return await this.listMatches(text, signal);
    } finally {
      this.runningSearches--;
    }
  }

  private async listMatches(text: string, signal: AbortSignal): Promise<Rows> {
    const engine = await this.cveData.engine();
    const { scoring } = this.settings;
    const isBlank = !text.trim();
    const { records, hasMore, total } = isBlank
      ? { records: [], hasMore: false, total: undefined }
      : await searchCves(engine, text, scoring, { order: 'verdict', limit: MAX_RESULTS, signal });
    signal.throwIfAborted();

    const [id] = distinctIds(text);
    // A CVE that is asked for by its id comes before those that mention it.
    const named = records.filter((each) => each.id === id);
    const results = [
      ...(id && named.length === 0 && !text.trim().includes(' ') && !text.startsWith('-')
        ? [idItem(id)]
        : []),
      ...[...new Set([...named, ...records])].map((record) => recordItem(record, scoring)),
    ];
    const found = isBlank || results.length > 0 ? keepOrder(results, text) : [noteItem('No CVE matches.')];
    // After a space every key fits, and so many would push the results out of sight.
    const items = /\S$/.test(text)
      ? [...completionItems(text), ...found]
      : [...found, ...completionItems(text)];

    const copy = engine.copy.info();
    const amount = hasMore
      ? `worst ${MAX_RESULTS}${total === undefined ? '' : ` of ${formatNumber(total)}`} matches`
      : count(records.length, 'match', 'matches');
    const scope = copy
      ? `${count(copy.count, 'CVE')} from ${describeCopySource(copy.source)}, as of ${formatDay(copy.asOf)}`
      : 'cache only';
    const buttons = isBlank ? [] : records.length > 0 ? [SAVE, EXPORT] : [SAVE];
    return {
      title: joinParts(TITLE, !isBlank && amount, scope, copy && describeMissingFeeds(copy)),
      items: copy ? items : [DOWNLOAD_ITEM, ...items],
      buttons,
      first: items[0],
    };
  }

  private showError(text: string, error: unknown): void {
    if (!(error instanceof LensError)) {
      this.log.error(forLog(error));
    }
    // An unfinished term gets completions, not an error.
    const completions =
      error instanceof QueryError && error.span.end === text.length ? completionItems(text) : [];
    this.show(TITLE, completions.length > 0 ? completions : [errorItem(errorMessage(error))], []);
    this.shown = { text, first: completions[0] };
  }

  private show(title: string, items: SearchItem[], buttons: vscode.QuickInputButton[]): void {
    Object.assign(this.picker, { title, items, buttons, busy: false });
  }
}

/**
 * A quick pick moves the rows whose label resembles the typed text to the top, and sorts them by name. No
 * stable API turns that off, so where it could happen, the rows show their label in the description.
 */
function keepOrder<Item extends vscode.QuickPickItem>(items: readonly Item[], typed: string): Item[] {
  const wanted = typed.trim().replaceAll('*', '').toLowerCase();
  const mayMove =
    typed.trim() !== '' && items.slice(1).some(({ label }) => hasInOrder(label.toLowerCase(), wanted));
  return items.map((item) =>
    mayMove ? { ...item, label: '', description: joinParts(item.label, item.description) } : item,
  );
}

/** Whether the characters of `wanted` appear in `text` in their order. Every fuzzy match needs that. */
function hasInOrder(text: string, wanted: string): boolean {
  let found = 0;
  for (const character of text) {
    found += wanted.startsWith(character, found) ? character.length : 0;
  }
  return found === wanted.length;
}
