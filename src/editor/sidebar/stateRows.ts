import path from 'node:path';
import * as vscode from 'vscode';
import { isKind } from '../../base/errors';
import { describeProblem, isFailure, needsSignIn, type Problem } from '../../model/problems';
import { count, joinParts } from '../../model/wording';
import type { Account } from '../account/account';
import { command, execute } from '../commands';
import { showPath } from '../workspaceFiles';
import type { Load } from './loads';
import type { Row } from './row';

// The rows that show a state: loading, failed, signed out.

/** More problems of one kind than this fold into one row, so that they don't hide the list. */
const MAX_UNFOLDED = 2;

const ERROR_ICON = new vscode.ThemeIcon('error', new vscode.ThemeColor('problemsErrorIcon.foreground'));
const NOTE_ICON = new vscode.ThemeIcon('info');

export function loadingRow(label: string, description?: string): Row {
  return { key: 'loading', label, description, icon: new vscode.ThemeIcon('loading~spin') };
}

export function noteRow(label: string, description?: string): Row {
  return { key: `note ${label}`, label, description, icon: NOTE_ICON };
}

export function noticeRow(notice: Problem): Row {
  return noteRow(describeProblem(notice));
}

export function actionRow(icon: string, action: vscode.Command, description?: string): Row {
  const label = action.title;
  return { key: `action ${label}`, label, description, icon: new vscode.ThemeIcon(icon), command: action };
}

/** The cause, and below it what the user can do. */
export function errorRows(error: Error, retry: () => unknown): Row[] {
  return [
    { key: 'error', label: error.message, icon: ERROR_ICON, iconLabel: 'error' },
    ...remedyRows(error, retry),
  ];
}

export function remedyRows(error: Error, retry: () => unknown): Row[] {
  const retryRow = actionRow('refresh', command('Retry', 'cveLens.runRowAction', retry));
  if (isKind(error, 'not-signed-in', 'refused-token')) {
    return [signInRow(), retryRow];
  }
  // A query with a typo would only fail again.
  return isKind(error, 'bad-input') ? [] : [retryRow];
}

export function loadedRows<T>(load: Load<T>, retry: () => unknown, toRows: (value: T) => Row[]): Row[] {
  if (load.error) {
    return errorRows(load.error, retry);
  }
  return load.value === undefined ? [loadingRow('Loading…')] : toRows(load.value);
}

export function signInRow(description?: string): Row {
  return actionRow('sign-in', command('Sign In', 'cveLens.signIn'), description);
}

/** Whether a service is set, and there are no credentials for it. */
export async function isSignedOut(account: Account): Promise<boolean> {
  return account.url !== undefined && (await account.connection()) === undefined;
}

/** Errors, then notes. Sign In leads where the service has refused the credentials. */
export function problemRows(problems: readonly Problem[]): Row[] {
  const rows = (['error', 'note'] as const).flatMap((severity): Row[] => {
    const alike = problems.filter((problem) => isFailure(problem) === (severity === 'error'));
    if (alike.length <= MAX_UNFOLDED) {
      return alike.map(problemRow);
    }
    const isError = severity === 'error';
    return [
      {
        key: `${severity}s`,
        label: count(alike.length, severity),
        description: isError ? 'the list is not complete' : alike.map(describeProblem)[0],
        icon: isError ? ERROR_ICON : NOTE_ICON,
        retry: isError ? refresh : undefined,
        children: (page) => page.of(alike, problemRow),
      },
    ];
  });
  return problems.some(needsSignIn) ? [signInRow('the service refused the credentials'), ...rows] : rows;
}

export function problemRow(problem: Problem): Row {
  const { file, line, severity } = problem;
  const isError = isFailure(problem);
  const message = describeProblem(problem);
  return {
    key: `problem ${file ?? ''}:${line ?? ''} ${message}`,
    label: file === undefined ? message : path.basename(file),
    description: file === undefined ? undefined : message,
    icon: isError ? ERROR_ICON : NOTE_ICON,
    iconLabel: severity,
    tooltip: () => joinParts(file && showPath(file), message),
    command: file === undefined ? undefined : openFile(file, line),
    retry: isError || file === undefined ? refresh : undefined,
  };
}

function refresh(): Thenable<unknown> {
  return execute('cveLens.refresh');
}

/** @param line From 1. */
export function openFile(file: string, line?: number | null, column = 0, length = 0): vscode.Command {
  const selection = line ? new vscode.Range(line - 1, column, line - 1, column + length) : undefined;
  return { title: 'Open File', command: 'vscode.open', arguments: [vscode.Uri.file(file), { selection }] };
}
