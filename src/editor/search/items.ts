import * as vscode from 'vscode';
import { plainLabel } from '../../base/escape';
import type { Scoring } from '../../model/models';
import { completeQuery } from '../../query/complete';
import { CVE_KEYS } from '../../query/keys';
import type { CveRecord } from '../../model/records';
import { assess } from '../../model/verdict';
import { noteItem, verdictItem } from '../lookUp/items';

/** What ends a search. */
export type SearchChoice =
  | { readonly action: 'open'; readonly id: string }
  | { readonly action: 'download' }
  | { readonly action: 'save' | 'export'; readonly query: string };

export interface SearchItem extends vscode.QuickPickItem {
  readonly choice?: SearchChoice;
  /** Choosing it puts this query in the box. */
  readonly completed?: string;
}

export function recordItem(record: CveRecord, scoring: Scoring): SearchItem {
  const { id, description } = record;
  return { ...verdictItem(id, assess(record, scoring), description ?? ''), choice: { action: 'open', id } };
}

/** An id that is stored nowhere can still be looked up. */
export function idItem(id: string): SearchItem {
  const iconPath = new vscode.ThemeIcon('search');
  return { label: `Look up ${id}`, iconPath, alwaysShow: true, choice: { action: 'open', id } };
}

export function completionItems(text: string): SearchItem[] {
  return completeQuery(text, CVE_KEYS).map(({ label, description, query }) => ({
    label,
    description,
    iconPath: new vscode.ThemeIcon('filter'),
    alwaysShow: true,
    completed: query,
  }));
}

/** A row has no room for a long message, so the advice goes under its first sentence. */
export function errorItem(message: string): SearchItem {
  const [problem = '', ...advice] = message.split(/(?<=\.) (?=[A-Z])/);
  return {
    ...noteItem(problem),
    detail: plainLabel(advice.join(' ')),
    iconPath: new vscode.ThemeIcon('error'),
  };
}

export const DOWNLOAD_ITEM: SearchItem = {
  label: 'Download All CVEs',
  detail: 'There is no offline copy, so only the CVEs cached on this machine are searched.',
  iconPath: new vscode.ThemeIcon('cloud-download'),
  alwaysShow: true,
  choice: { action: 'download' },
};
