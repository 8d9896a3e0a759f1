import { escapeMarkdown, oneLine } from '../../base/escape';
import { truncate } from '../../model/wording';

/** GitHub also turns `@name` into a mention and `#1` into a link, even after a backslash. */
export function markdownText(plain: string, length = 500): string {
  return escapeMarkdown(truncate(plain, length).replace(/[@#](?=\w)/g, '$&\u200b'));
}

/** A backtick would end the span. */
export function codeSpan(plain: string, length = 200): string {
  const inner = oneLine(truncate(plain, length)).replaceAll('`', "'");
  return inner && `\`${inner}\``;
}

/** In a table, a `|` ends the cell even inside a code span. */
export function codeCell(plain: string): string {
  return codeSpan(plain.replaceAll('\\', '/')).replaceAll('|', '\\|');
}

export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const lines = [
    header,
    header.map(() => '---'),
    ...rows.map((row) => row.map((cell) => markdownText(cell))),
  ];
  return lines.map((cells) => `| ${cells.join(' | ')} |\n`).join('');
}
