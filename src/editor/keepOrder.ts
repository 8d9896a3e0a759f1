import type * as vscode from 'vscode';
import { joinParts } from '../model/wording';

/**
 * A quick pick moves the rows whose label resembles the typed text to the top, and sorts them by name. No
 * stable API turns that off, so where it could happen, the rows show their label in the description.
 */
export function keepOrder<Item extends vscode.QuickPickItem>(items: readonly Item[], typed: string): Item[] {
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
