import { escapeMarkdown } from '../base/escape';
import type { Summary } from './summary';

const LINE_BREAK = '  \n';

export function summaryMarkdown(summary: Summary): string {
  const { id, headline, lines, title, facts, caveats } = summary;
  return [
    `**${escapeMarkdown(id)}** · ${escapeMarkdown(headline)}`,
    ...lines.map((line) => (line === title ? `**${escapeMarkdown(line)}**` : escapeMarkdown(line))),
    facts.map(({ label, text }) => `**${label}:** ${escapeMarkdown(text)}`).join(LINE_BREAK),
    ...caveats.map((caveat) => `*${escapeMarkdown(caveat)}*`),
  ]
    .filter(Boolean)
    .join('\n\n');
}
