import * as vscode from 'vscode';
import type { Verdict } from '../core/verdict';

/** Each verdict has its own shape, so that colour is never the only sign. */
export const VERDICT_ICONS: Record<Verdict, { readonly id: string; readonly color: string }> = {
  exploited: { id: 'flame', color: 'problemsErrorIcon.foreground' },
  likely: { id: 'warning', color: 'problemsWarningIcon.foreground' },
  'exploit-available': { id: 'tools', color: 'problemsInfoIcon.foreground' },
  unknown: { id: 'question', color: 'descriptionForeground' },
  unlikely: { id: 'circle-small-filled', color: 'descriptionForeground' },
};

export function verdictIcon(verdict: Verdict): vscode.ThemeIcon {
  const { id, color } = VERDICT_ICONS[verdict];
  return new vscode.ThemeIcon(id, new vscode.ThemeColor(color));
}

/** For labels and Markdown that may hold theme icons. */
export function verdictGlyph(verdict: Verdict): string {
  return `$(${VERDICT_ICONS[verdict].id})`;
}
