import { escapeMarkdown } from '../base/escape';
import type { Summary } from './summary';

const LINE_BREAK = '  \n';

/**
 * @param glyph Markdown that goes before the verdict, such as a theme icon.
 * @param lead Markdown that goes right after the verdict, such as the answer for this project.
 */
export function summaryMarkdown(summary: Summary, glyph = '', lead = ''): string {
  const { id, headline, lines, title, facts, caveats } = summary;
  return [
    `${glyph}**${escapeMarkdown(id)}** · ${escapeMarkdown(headline)}`,
    lead,
    ...lines.map((line) => (line === title ? `**${escapeMarkdown(line)}**` : escapeMarkdown(line))),
    facts.map(({ label, text }) => `**${label}:** ${escapeMarkdown(text)}`).join(LINE_BREAK),
    ...caveats.map((caveat) => `*${escapeMarkdown(caveat)}*`),
  ]
    .filter(Boolean)
    .join('\n\n');
}
