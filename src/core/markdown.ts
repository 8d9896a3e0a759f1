import { escapeMarkdown } from './escape';
import type { Summary } from './summary';

/** @param glyph Markdown that goes before the verdict, such as a theme icon. */
export function summaryMarkdown({ id, headline, lines, caveats }: Summary, glyph = ''): string {
  return [
    `${glyph}**${escapeMarkdown(id)}** · ${escapeMarkdown(headline)}`,
    ...lines.map(escapeMarkdown),
    ...caveats.map((caveat) => `*${escapeMarkdown(caveat)}*`),
  ].join('\n\n');
}
