import type { Verdict } from './verdict';

/** A codicon and a theme color. Each verdict has its own shape, so that color is never the only sign. */
export const VERDICT_ICONS: Record<Verdict, { readonly id: string; readonly color: string }> = {
  exploited: { id: 'flame', color: 'problemsErrorIcon.foreground' },
  likely: { id: 'warning', color: 'problemsWarningIcon.foreground' },
  'exploit-available': { id: 'tools', color: 'problemsInfoIcon.foreground' },
  unknown: { id: 'question', color: 'descriptionForeground' },
  unlikely: { id: 'circle-small-filled', color: 'descriptionForeground' },
};
