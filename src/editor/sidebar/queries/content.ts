import * as vscode from 'vscode';
import { Notices } from '../../../model/notices';
import type { Problem } from '../../../model/problems';
import type { SavedQuery } from '../../../model/records';
import { count, formatNumber, joinParts } from '../../../model/wording';
import type { LocalServices } from '../../../service/local/localSource';
import { chooseIntel } from '../../../service/local/source';
import type { Account } from '../../account/account';
import { command } from '../../commands';
import type { CveData } from '../../cveData';
import type { ScoringSettings } from '../../settings';
import { cveRow } from '../cveRows';
import { Loads } from '../loads';
import type { Content, QueryRef, RowPage, Row } from '../row';
import {
  actionRow,
  errorRows,
  isSignedOut,
  loadingRow,
  noteRow,
  noticeRow,
  remedyRows,
  signInRow,
} from '../stateRows';
import type { SidebarView } from '../view';
import { type OwnQuery, ownQueries, type OwnQueryRef, readOwnQuery } from './own';
import { type QueryResult, runOwnQuery, type QueryRunOptions, runSharedQuery } from './run';

/** A shared query is read in full each time, so this many matches are kept for the pages to come. */
const KEPT_AHEAD = 1000;

const ORIGIN_ICONS = { user: 'bookmark', project: 'root-folder', shared: 'organization' };

interface SharedQueries {
  readonly queries: readonly SavedQuery[];
  readonly notices: readonly Problem[];
  readonly isSignedOut: boolean;
}

interface Query {
  readonly key: string;
  readonly name: string;
  readonly text: string;
  readonly ref: QueryRef;
  readonly run: (engine: LocalServices, options: QueryRunOptions) => Promise<QueryResult>;
}

/** The Saved Queries view. */
export class QueriesContent implements Content {
  private readonly shared: Loads<SharedQueries>;
  private readonly results: Loads<QueryResult>;
  /** How many records the running queries have received so far. */
  private readonly received = new Map<string, number>();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly view: SidebarView,
    private readonly account: Account,
    private readonly cveData: CveData,
    private readonly settings: ScoringSettings,
    log: vscode.LogOutputChannel,
  ) {
    this.shared = new Loads(log, () => view.redraw());
    this.results = new Loads(log, () => view.redraw());
    const forget = (...loads: Loads<unknown>[]): void => {
      loads.forEach((each) => each.clear());
      view.redraw();
    };
    this.subscriptions = vscode.Disposable.from(
      this.shared,
      this.results,
      cveData.onWillChangeSource(() => {
        this.received.clear();
        view.setMessage(undefined);
        [this.shared, this.results].forEach((each) => each.clear());
      }),
      cveData.onDidRefresh(() => forget(this.shared, this.results)),
      settings.onDidChange(() => forget(this.results)),
      // An update without ids may be a new offline copy.
      cveData.onDidUpdate((ids) =>
        this.results.expire((key, result) => key.startsWith('own') && (!ids || result?.isCacheOnly === true)),
      ),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration('cveLens.savedQueries') && view.redraw(),
      ),
    );
  }

  rows(page: RowPage): Row[] {
    const own = ownQueries().map(({ ref, saved }) => this.ownRow(saved, ref));
    const { value, error } = this.shared.get('', (signal) => this.fetchShared(signal));
    this.view.setMessage(error && `The shared queries could not be fetched. ${error.message}`);
    if (error) {
      return [...remedyRows(error, () => this.shared.expire(() => true)), ...own];
    }
    if (!value) {
      return this.account.url ? [...own, loadingRow('Loading shared queries…')] : own;
    }
    return [
      ...own,
      ...page.of(value.queries, (query) => this.sharedRow(query)),
      ...value.notices.map(noticeRow),
      ...(value.isSignedOut && own.length > 0 ? [signInRow('to list the shared queries')] : []),
    ];
  }

  async export({ savedQuery: ref }: Pick<Row, 'savedQuery'>): Promise<void> {
    const query = ref?.origin === 'shared' ? { sharedId: ref.id } : ref && readOwnQuery(ref)?.query;
    if (query !== undefined) {
      await (await import('../../search/exportResults')).exportResults(this.cveData, this.settings, query);
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async fetchShared(signal: AbortSignal): Promise<SharedQueries> {
    const notices = new Notices();
    const queries = this.account.url
      ? await chooseIntel(await this.cveData.engine()).savedQueries({
          signal,
          onNotice: notices.onNotice,
        })
      : [];
    return { queries, notices: notices.problems, isSignedOut: await isSignedOut(this.account) };
  }

  private ownRow(own: OwnQuery | undefined, ref: OwnQueryRef): Row {
    if (!own) {
      const place = `Entry ${ref.index + 1} of the ${ref.origin}'s cveLens.savedQueries`;
      return { ...noteRow(place, 'needs a name and a query'), tags: ['ownQuery'], savedQuery: ref };
    }
    return this.queryRow({
      key: `own ${own.query}`,
      name: own.name.trim() || own.query,
      text: own.query,
      ref,
      run: (engine, options) => runOwnQuery(engine, own.query, options),
    });
  }

  private sharedRow({ id, name, text }: SavedQuery): Row {
    return this.queryRow({
      key: `shared ${id}`,
      name: name?.trim() || id,
      text: text ?? '',
      ref: { origin: 'shared', id },
      run: (engine, options) => runSharedQuery(chooseIntel(engine), id, options),
    });
  }

  private queryRow(query: Query): Row {
    const { key, name, text, ref } = query;
    const result = this.results.peek(key)?.value;
    return {
      key,
      label: name,
      description: joinParts(result && count(result.total, 'CVE'), ref.origin, text !== name && text),
      icon: new vscode.ThemeIcon(ORIGIN_ICONS[ref.origin]),
      tags: ['query', ref.origin !== 'shared' && 'ownQuery'],
      savedQuery: ref,
      children: (page) => this.resultRows(query, page),
    };
  }

  private resultRows({ key, run }: Query, page: RowPage): Row[] {
    const runAgain = (): void => this.results.expire((each) => each === key);
    const { value, error, isLoading } = this.results.get(key, async (signal) => {
      this.received.delete(key);
      const onProgress = (received: number): void => {
        this.received.set(key, received);
        this.view.redraw();
      };
      const limit = page.size + (key.startsWith('own') ? 0 : KEPT_AHEAD);
      return run(await this.cveData.engine(), { scoring: this.settings.scoring, limit, signal, onProgress });
    });
    if (error) {
      return errorRows(error, runAgain);
    }
    const received = this.received.get(key);
    const running = loadingRow('Running…', received ? `${formatNumber(received)} so far` : undefined);
    if (!value) {
      return [running];
    }
    const { worst, total, notices, isCacheOnly } = value;
    const isShort = worst.length < Math.min(page.size, total);
    if (isShort && !isLoading) {
      runAgain();
    }
    return [
      ...(isCacheOnly ? [CACHE_ONLY_ROW] : []),
      ...notices.map(noticeRow),
      ...page.of(
        worst,
        (cve) => cveRow(cve, page, this.cveData, this.settings),
        isShort ? worst.length : total,
      ),
      ...(isShort ? [running] : []),
      ...(total === 0 ? [noteRow('No CVE matches.')] : []),
    ];
  }
}

const CACHE_ONLY_ROW: Row = {
  ...actionRow('cloud-download', command('Only cached CVEs', 'cveLens.downloadAll'), 'click to download all'),
  tooltip: () =>
    'There is no offline copy, so only the CVEs that were looked up before are searched. Click to download all CVEs.',
};
