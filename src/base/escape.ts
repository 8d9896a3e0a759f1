// Outside text stays text. Each output format has its own injection risks, so each has a function here.

const CONTROLS = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
const ZERO_WIDTH_SPACE = '\u200b';

/** For terminals and logs: one line, with no escape sequence or change of text direction. */
export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').replace(CONTROLS, '').trim();
}

/** For VS Code's labels and notifications, which turn `$(name)` into an icon and `[a](b)` into a link. */
export function plainLabel(text: string): string {
  return oneLine(text).replace(/([$\]])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

/** For Markdown: no emphasis, HTML, table cell, list or link, not even from a bare address. */
export function escapeMarkdown(text: string): string {
  return plainLabel(text)
    .replace(/[\\`*_[\]<>|~&@$#]|\/(?=\/)|(?<=www)\./gi, '\\$&')
    .replace(/^[-+=]|(?<=^\d+)[.)](?= |$)/, '\\$&');
}

/** The address if it is `http(s)`, the only kind that may become a link. */
export function webUrl(text: string | null | undefined): string | undefined {
  const url = text && URL.canParse(text) ? new URL(text) : undefined;
  return url && ['http:', 'https:'].includes(url.protocol) ? url.href : undefined;
}
