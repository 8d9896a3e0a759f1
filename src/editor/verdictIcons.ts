import * as vscode from 'vscode';
import type { Verdict } from '../model/verdict';
import { VERDICT_ICONS } from '../model/verdictIcons';

export function verdictIcon(verdict: Verdict): vscode.ThemeIcon {
  const { id, color } = VERDICT_ICONS[verdict];
  return new vscode.ThemeIcon(id, new vscode.ThemeColor(color));
}

/** For labels and Markdown that may hold theme icons. */
export function verdictGlyph(verdict: Verdict): string {
  return `$(${VERDICT_ICONS[verdict].id})`;
}
