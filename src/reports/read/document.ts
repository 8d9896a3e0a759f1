import { parse as parseJsonc, type ParseError } from 'jsonc-parser';
import { LensError, errorMessage } from '../../base/errors';
import { MIB } from '../../base/sizes';
import { lineFinder } from '../../base/span';

export interface Document {
  readonly value: unknown;
  /** It is JSON Lines, and `value` is the list of the lines' values. */
  readonly isLines?: boolean;
  /** Other lines stood around the JSON, as when a scanner's log was redirected along with its report. */
  readonly amidLog: boolean;
}

/** A line on which a report may begin. `[0003] WARN` is a log line. */
const OPENING = /^(?:\{\s*["}]|\[\s*[{\]])/m;

const JSON_LINES = /^\s*\{.*\}[ \t]*[\r\n]\s*\{[ \t]*"/;

const MAX_COMMENTED_LENGTH = MIB;

function parse(text: string): { value: unknown } | { error: string } {
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    return { error: errorMessage(error) };
  }
}

/** Settings and translations can have the name of a report, and comments or trailing commas. */
function parseWithComments(text: string): Document | undefined {
  if (text.length > MAX_COMMENTED_LENGTH) {
    return undefined;
  }
  const errors: ParseError[] = [];
  try {
    const value: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
    return errors.length === 0 ? { value, amidLog: false } : undefined;
  } catch {
    // The parser is recursive, and the text is nested too deeply.
    return undefined;
  }
}

function syntaxError(text: string, error: string, firstLine = 1): LensError {
  const position = Number(/at position (\d+)/.exec(error)?.[1]);
  if (error.startsWith('Unexpected end') || position >= text.trimEnd().length) {
    return new LensError('bad-input', 'The file is cut off: its JSON ends too early. Run the scanner again.');
  }
  const place = Number.isNaN(position) ? '' : ` at line ${lineFinder(text)(position) + firstLine - 1}`;
  return new LensError(
    'bad-input',
    `The file is not valid JSON${place}. Have the scanner write its JSON format.`,
  );
}

function parseLines(text: string): unknown[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    const parsed = line.trim() ? parse(line) : undefined;
    if (parsed && 'error' in parsed) {
      throw syntaxError(line, parsed.error, index + 1);
    }
    return parsed ? [parsed.value] : [];
  });
}

/** Drops the log lines after a JSON document, unless a second document is among them. */
function withoutLog(text: string): string {
  // It closes on its own first line, or else at the left margin.
  const closing = /^[[{].*[}\]](?=[ \t]*$)|^[}\]]/m.exec(text);
  const end = closing ? closing.index + closing[0].length : text.length;
  return OPENING.test(text.slice(end)) ? text : text.slice(0, end);
}

/** Uses `JSON.parse`, as reports run to hundreds of megabytes and nothing in them needs a range. */
export function parseDocument(text: string): Document {
  const whole = parse(text);
  if ('value' in whole) {
    return { value: whole.value, amidLog: false };
  }
  if (text.trim() === '') {
    throw new LensError('bad-input', 'The file is empty: the scan failed, or has not finished.');
  }
  const commented = parseWithComments(text);
  if (commented) {
    return commented;
  }
  if (JSON_LINES.test(text)) {
    return { value: parseLines(text), isLines: true, amidLog: false };
  }
  const start = Math.max(0, text.search(OPENING));
  const json = OPENING.test(text) ? withoutLog(text.slice(start)) : text;
  const inner = json.length === text.length ? whole : parse(json);
  if ('error' in inner) {
    throw syntaxError(json, inner.error, lineFinder(text.slice(0, start))(start));
  }
  return { value: inner.value, amidLog: true };
}
