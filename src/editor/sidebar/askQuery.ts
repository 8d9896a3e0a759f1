import * as vscode from 'vscode';
import { LensError } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import { completeQuery } from '../../query/complete';
import type { Keys } from '../../query/keys';
import { QueryError } from '../../query/parse';

interface QueryPrompt {
  readonly title: string;
  readonly placeholder: string;
  readonly value: string;
  readonly keys: Keys<string>;
  /** What accepting this text does. It throws a `LensError` if the text can't be accepted. */
  readonly describe: (text: string) => string | undefined;
}

interface Item extends vscode.QuickPickItem {
  readonly accepted?: string;
  readonly completed?: string;
}

/** Asks for a query, with its keys and values completed and its errors shown as it is typed. */
export function askQuery(prompt: QueryPrompt): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  const { title, placeholder, value } = prompt;
  Object.assign(picker, { title, placeholder, value });
  const update = (): void => {
    picker.items = itemsFor(picker.value, prompt);
  };
  return new Promise((resolve) => {
    picker.onDidChangeValue(update);
    picker.onDidAccept(() => {
      const { accepted, completed } = picker.selectedItems[0] ?? {};
      // Enter can come before the list has caught up with the last keys.
      const current = completed === undefined ? itemsFor(picker.value, prompt)[0]?.accepted : accepted;
      if (current !== undefined) {
        resolve(current);
        picker.hide();
      } else if (completed) {
        picker.value = completed;
        update();
      }
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    update();
    picker.show();
  });
}

function itemsFor(text: string, { keys, describe }: QueryPrompt): Item[] {
  const item = (icon: string, label: string, rest: Partial<Item>): Item => ({
    label: plainLabel(label),
    iconPath: new vscode.ThemeIcon(icon),
    alwaysShow: true,
    ...rest,
  });
  const completions = completeQuery(text, keys).map(({ label, description, query }) =>
    item('filter', label, { description, completed: query }),
  );
  try {
    const action = describe(text.trim());
    if (!action) {
      return completions;
    }
    // The editor sorts the rows by how well their label matches the text, so an exact match stays first.
    const accepted = text.trim();
    return [
      item('arrow-right', accepted || action, { accepted, description: accepted && plainLabel(action) }),
      ...completions,
    ];
  } catch (error) {
    if (!(error instanceof LensError)) {
      throw error;
    }
    // An unfinished term gets completions, not an error.
    const { headline, advice } =
      error instanceof QueryError ? error : { headline: error.message, advice: '' };
    return /\S$/.test(text) && completions.length > 0
      ? completions
      : [item('error', headline, { detail: plainLabel(advice) })];
  }
}
