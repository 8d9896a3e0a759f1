import { escapeMarkdown } from './escape';
import type { Summary } from './summary';

const LINE_BREAK = '  \n';

/**
 * @param glyph Markdown that goes before the verdict, such as a theme icon.
 * @param impact Markdown that goes right after the verdict: the answer for this project.
 */
export function summaryMarkdown(summary: Summary, glyph = '', impact = ''): string {
  const { id, headline, lines, title, facts, caveats } = summary;
  return [
    `${glyph}**${escapeMarkdown(id)}** · ${escapeMarkdown(headline)}`,
    impact,
    ...lines.map((line) => (line === title ? `**${escapeMarkdown(line)}**` : escapeMarkdown(line))),
    facts.map(({ label, text }) => `**${label}:** ${escapeMarkdown(text)}`).join(LINE_BREAK),
    ...caveats.map((caveat) => `*${escapeMarkdown(caveat)}*`),
  ]
    .filter(Boolean)
    .join('\n\n');
}
