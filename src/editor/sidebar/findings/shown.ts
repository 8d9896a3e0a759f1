import * as vscode from 'vscode';
import { formatAge } from '../../../model/wording';
import { hasCheckedAnything, isComplete } from '../../../model/coverage';
import type { FindingsList } from '../../../model/findingsList';
import { describeProblemAt, isFailure } from '../../../model/problems';
import { command } from '../../commands';
import type { Row } from '../row';
import { actionRow, loadingRow, noteRow, remedyRows } from '../stateRows';
import { showPath } from '../../workspaceFiles';
import { type Arrangement, type Filter, isFiltering } from './arrange';

/** All that the rows are made from, taken at one moment. */
export interface Shown extends FindingsList {
  readonly arrangement: Arrangement;
  readonly filter: Filter;
  readonly query: string | undefined;
  /** Set while only a branch's new findings are listed. */
  readonly since: { readonly ref: string; readonly fixed: number } | undefined;
  readonly searchError: Error | undefined;
  readonly isSignedOut: boolean;
}

/** Whether there is nothing to show but the loading row. */
export function isBlank({ loading, findings, problems, query, filter, since }: Shown): boolean {
  return loading && findings.length + problems.length === 0 && !query && !since && !isFiltering(filter);
}

/** With nothing checked and nothing wrong, the view has its welcome text, which needs it to have no row. */
export function hasCoverage({ coverage, searchError }: Shown): boolean {
  return !searchError && (hasCheckedAnything(coverage) || coverage.uncheckedFiles.length > 0);
}

/** Why no finding is listed. Only a list that was read in full reads as clean. */
export function emptyRows(shown: Shown, searchAgain: () => void): Row[] {
  const { query, filter, searchError, loading, problems, coverage, findings, isSignedOut } = shown;
  if (searchError) {
    return remedyRows(searchError, searchAgain);
  }
  if (loading) {
    return [loadingRow(query ? 'Searching…' : 'Loading findings…')];
  }
  if (query || isFiltering(filter) || shown.since) {
    return [actionRow('clear-all', command('Show All Findings', 'cveLens.showAllFindings'))];
  }
  if (problems.some(isFailure)) {
    return [actionRow('refresh', command('Retry', 'cveLens.refresh'))];
  }
  if (!hasCheckedAnything(coverage)) {
    const nextSteps = [
      noteRow('Nothing has been checked yet.'),
      actionRow('package', command('Check Dependencies', 'cveLens.checkDependencies')),
      actionRow('go-to-file', command('Open Scanner Report', 'cveLens.openReport')),
    ];
    // The welcome text says the same, but shows only where there is no row.
    return problems.length > 0 ? nextSteps : [];
  }
  if (findings.length > 0) {
    return [noteRow('No open findings')];
  }
  if (coverage.oldAdvisories) {
    return [noteRow(`No findings in advisories of ${formatAge(coverage.oldAdvisories)}`)];
  }
  if (problems.length > 0 || isSignedOut || !isComplete(coverage)) {
    return [noteRow('No findings in what was checked')];
  }
  const icon = new vscode.ThemeIcon('pass', new vscode.ThemeColor('testing.iconPassed'));
  return [{ key: 'clean', label: 'No findings', icon }];
}

/** A row cuts a long cause short, so where a failure is all that there is to show, it is spelled out. */
export function messageFor({
  findings,
  problems,
  loading,
  query,
  since,
  searchError,
}: Shown): string | undefined {
  const failure = problems.find(isFailure);
  if (query || since || loading || findings.length > 0 || !failure) {
    return searchError?.message;
  }
  return `The findings are unknown. ${describeProblemAt(failure, showPath)}`;
}
