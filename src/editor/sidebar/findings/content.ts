import * as v from 'valibot';
import * as vscode from 'vscode';
import { forLog } from '../../../base/errors';
import { count, formatNumber, joinParts } from '../../../model/wording';
import type { ReportOptions } from '../../../engine/findingsReport';
import type { Account } from '../../account/account';
import { command } from '../../commands';
import { Task } from '../../../base/task';
import type { CveData } from '../../cveData';
import type { WorkspaceFindings } from '../../findings/workspaceFindings';
import type { ScoringSettings } from '../../settings';
import { coverageRow, needsOwnRow } from '../coverageRow';
import type { Content, RowPage, Row } from '../row';
import { isSignedOut, loadingRow, problemRows, signInRow } from '../stateRows';
import type { SidebarView } from '../view';
import { arrange, type Filter, type Grouping, GROUPINGS, isFiltering, matcher, NO_FILTER } from './arrange';
import { BranchFilter, pickBranch, requireTrustForGit } from './branch';
import { saveFindingsExport } from './export';
import { askSearch, editFilter, pickGrouping } from './prompts';
import { FindingRows } from './rows';
import { FindingsSearch } from './search';
import { emptyRows, hasCoverage, isBlank, messageFor, type Shown } from './shown';
import { describeMatches } from './wording';

const STATE_KEY = 'findingsView';
const StateSchema = v.object({ version: v.literal(1), grouping: v.picklist(GROUPINGS) });

/** The Findings view. */
export class FindingsContent implements Content {
  private readonly arranging = new Task(
    (signal) => this.update(signal),
    (error) => this.log.error(forLog(error)),
  );
  private readonly findingRows: FindingRows;
  private readonly subscriptions: vscode.Disposable;
  private grouping: Grouping;
  private filter = NO_FILTER;
  private activeSearch: FindingsSearch | undefined;
  private filterPrompt: vscode.Disposable | undefined;
  private branch: BranchFilter | undefined;
  private shown: Shown | undefined;
  private hasLoaded = false;

  constructor(
    private readonly view: SidebarView,
    private readonly account: Account,
    cveData: CveData,
    settings: ScoringSettings,
    private readonly log: vscode.LogOutputChannel,
    private readonly findings: WorkspaceFindings,
    private readonly state: vscode.Memento,
  ) {
    const stored = v.safeParse(StateSchema, state.get(STATE_KEY));
    this.grouping = stored.success ? stored.output.grouping : 'verdict';
    this.findingRows = new FindingRows(cveData, settings, log, () => view.redraw());
    this.subscriptions = vscode.Disposable.from(
      this.arranging,
      this.findingRows,
      findings.onDidChange(() => {
        this.activeSearch?.followList();
        this.branch?.followList();
        this.arranging.request();
      }),
      cveData.onWillChangeSource(({ leftService }) => {
        // What was typed may name the service's assets or ids.
        if (leftService) {
          this.filterPrompt?.dispose();
          this.activeSearch?.dispose();
          [this.activeSearch, this.filter] = [undefined, NO_FILTER];
        }
        this.shown = undefined;
        view.setMessage(undefined);
        this.arranging.cancel();
      }),
      cveData.onDidChangeSource(() => this.searchAgain()),
      cveData.onDidRefresh(() => this.searchAgain()),
    );
    this.arranging.request();
    void findings.load().finally(() => {
      this.hasLoaded = true;
      this.arranging.request();
    });
  }

  rows(page: RowPage): Row[] {
    const { shown } = this;
    if (!shown) {
      return [loadingRow('Loading findings…')];
    }
    const narrowing = this.narrowingRows(shown);
    const listed = this.findingRows.of(shown.arrangement, page, narrowing.length > 0);
    const rows = [
      ...narrowing,
      ...problemRows(shown.problems.filter(needsOwnRow)),
      ...(shown.arrangement.matches === 0 ? emptyRows(shown, () => this.searchAgain()) : []),
      ...listed,
      ...(hasCoverage(shown) ? [coverageRow(shown.coverage, shown.problems)] : []),
    ];
    return shown.isSignedOut && rows.length > 0
      ? [signInRow("to list the service's findings"), ...rows]
      : rows;
  }

  async search(given?: string): Promise<void> {
    const hasService = (await this.account.connection()) !== undefined;
    const query = given ?? (await askSearch(this.activeSearch?.query ?? '', hasService));
    if (query !== undefined) {
      this.setQuery(query.trim());
      await this.view.reveal();
    }
  }

  async askFilter(): Promise<void> {
    await this.view.reveal();
    this.filterPrompt = editFilter(this.filter, this.shown?.findings ?? [], (filter) =>
      this.setFilter(filter),
    );
  }

  async askGrouping(): Promise<void> {
    const grouping = await pickGrouping(this.grouping);
    if (grouping) {
      this.grouping = grouping;
      this.arranging.request();
      await Promise.all([this.state.update(STATE_KEY, { version: 1, grouping }), this.view.reveal()]);
    }
  }

  async showNew(given?: string): Promise<void> {
    requireTrustForGit();
    const ref = given ?? (await pickBranch(this.findings));
    if (ref !== undefined) {
      this.setBranch(ref);
      await this.view.reveal();
    }
  }

  export(): Promise<void> {
    return saveFindingsExport(this.findings, () => this.scope());
  }

  showAll(): void {
    this.setBranch(undefined);
    this.setQuery('');
    this.setFilter(NO_FILTER);
  }

  dispose(): void {
    this.activeSearch?.dispose();
    this.branch?.dispose();
    this.subscriptions.dispose();
  }

  /** What the view is narrowed to. */
  private scope(): ReportOptions {
    const { activeSearch: search, branch, filter } = this;
    const matches = (search?.snapshot ?? this.findings.current).findings.filter(matcher(filter));
    const findingIds = new Set(matches.map((finding) => finding.id));
    const text = joinParts(filter.text, filter.states.join(', '));
    return {
      query: search?.query,
      since: branch?.ref,
      filter: isFiltering(filter) ? { text, findingIds } : undefined,
    };
  }

  private setBranch(ref: string | undefined): void {
    this.branch?.dispose();
    this.branch =
      ref === undefined ? undefined : new BranchFilter(ref, this.findings, () => this.arranging.request());
    this.arranging.request();
  }

  private setQuery(query: string): void {
    this.activeSearch?.dispose();
    this.activeSearch = query
      ? new FindingsSearch(query, this.findings, () => this.arranging.request())
      : undefined;
    this.arranging.request();
  }

  private setFilter(filter: Filter): void {
    this.filter = filter;
    this.arranging.request();
  }

  private searchAgain(): void {
    this.activeSearch?.restart();
    this.branch?.restart();
    this.arranging.request();
  }

  private async update(signal: AbortSignal): Promise<void> {
    const { activeSearch: search, branch, filter, grouping, shown: before } = this;
    const matches = search?.snapshot ?? this.findings.current;
    const snapshot = branch?.apply(matches) ?? matches;
    const isArranged =
      before?.findings === snapshot.findings &&
      before.filter === filter &&
      before.arrangement.grouping === grouping;
    const shown: Shown = {
      ...snapshot,
      loading: snapshot.loading || (!search && !this.hasLoaded),
      filter,
      query: search?.query,
      since: branch && { ref: branch.ref, fixed: branch.comparison?.fixed.length ?? 0 },
      searchError: search?.error ?? branch?.error,
      arrangement: isArranged ? before.arrangement : await arrange(snapshot.findings, grouping, filter),
      isSignedOut: await isSignedOut(this.account),
    };
    signal.throwIfAborted();
    this.shown = shown;
    this.view.setBusy(shown.loading);
    this.view.setMessage(messageFor(shown));
    // Redraws are spaced out, so a needless one would delay the first findings.
    if (!isBlank(shown) || (before && !isBlank(before))) {
      this.view.redraw();
    }
    const isNarrowed = search !== undefined || branch !== undefined || isFiltering(filter);
    void vscode.commands.executeCommand('setContext', 'cveLens.findingsNarrowed', isNarrowed);
  }

  private narrowingRows({ query, filter, since, arrangement, loading, searchError }: Shown): Row[] {
    const isCounted = !searchError && (!loading || arrangement.matches > 0);
    const matches = isCounted ? describeMatches(arrangement) : undefined;
    const searchRow: Row = {
      key: 'search',
      label: `Search: ${query ?? ''}`,
      description: isFiltering(filter) ? undefined : matches,
      icon: new vscode.ThemeIcon('search'),
      command: command('Search Findings', 'cveLens.searchFindings'),
      clear: () => this.setQuery(''),
    };
    const filterRow: Row = {
      key: 'filter',
      label: `Filter: ${joinParts(filter.text, filter.states.join(', '))}`,
      description: matches,
      icon: new vscode.ThemeIcon('filter-filled'),
      command: command('Filter Findings', 'cveLens.filterFindings'),
      clear: () => this.setFilter(NO_FILTER),
    };
    const branchRow: Row = {
      key: 'branch',
      label: `New since ${since?.ref ?? ''}`,
      description: joinParts(
        isCounted && !query && !isFiltering(filter) && count(arrangement.matches, 'finding'),
        since?.fixed ? `${formatNumber(since.fixed)} fixed` : null,
      ),
      icon: new vscode.ThemeIcon('git-compare'),
      command: command('Show Only New Findings', 'cveLens.showNewFindings'),
      clear: () => this.setBranch(undefined),
    };
    return [
      ...(since ? [branchRow] : []),
      ...(query ? [searchRow] : []),
      ...(isFiltering(filter) ? [filterRow] : []),
    ];
  }
}
