import { LensError } from '../../base/errors';
import { MIB } from '../../base/sizes';
import { parseOrUndefined } from '../../base/validate';

/** The most that one element of a list may take. The largest real CVE record has 690 KB. */
export const MAX_ELEMENT_LENGTH = 16 * MIB;

/** Cuts text that arrives in pieces into the elements of a list, each still JSON text. */
export interface Splitter {
  push(text: string): string[];
  /** The last elements, or undefined if the text stopped before the list did. */
  end(): string[] | undefined;
}

function withinLimit(element: string): string {
  if (element.length > MAX_ELEMENT_LENGTH) {
    throw new LensError(
      'limit',
      `The service sent a record over the limit of ${MAX_ELEMENT_LENGTH / MIB} MiB.`,
    );
  }
  return element;
}

export class LineSplitter implements Splitter {
  private rest = '';

  push(text: string): string[] {
    const [first = '', ...others] = text.split('\n');
    const lines = [withinLimit(this.rest + first), ...others];
    this.rest = lines.pop() ?? '';
    return lines.filter((line) => line.trim());
  }

  /** The last line needs no line break, as long as it is whole. */
  end(): string[] | undefined {
    if (!this.rest.trim()) {
      return [];
    }
    return parseOrUndefined(this.rest) === undefined ? undefined : [this.rest];
  }
}

const PLAIN_TEXT = /[^"\\]*/y;

/** The next quote or backslash, else the last character. Most of a reply is skipped this way. */
function endOfPlainText(text: string, from: number): number {
  PLAIN_TEXT.lastIndex = from;
  PLAIN_TEXT.test(text);
  return Math.min(PLAIN_TEXT.lastIndex, text.length - 1);
}

/**
 * Finds only where the elements of a JSON array end, and leaves reading them to `JSON.parse`,
 * which is several times as fast as a streaming parser.
 */
export class ArraySplitter implements Splitter {
  private rest = '';
  private depth = 0;
  private inString = false;
  private escaped = false;
  private closed = false;

  push(text: string): string[] {
    const elements: string[] = [];
    let start = 0;
    let at = 0;
    for (; at < text.length && !this.closed; at++) {
      if (this.inString && !this.escaped) {
        at = endOfPlainText(text, at);
      }
      const char = text[at];
      if (this.inString) {
        this.inString = this.escaped || char !== '"';
        this.escaped = !this.escaped && char === '\\';
      } else if (char === '"') {
        this.inString = true;
      } else if (char === '[' || char === '{') {
        start = this.depth++ === 0 ? at + 1 : start;
      } else if (char === ']' || char === '}' ? --this.depth === 0 : char === ',' && this.depth === 1) {
        elements.push(withinLimit(this.rest + text.slice(start, at)));
        this.rest = '';
        this.closed = this.depth === 0;
        start = at + 1;
      }
    }
    if (this.closed && text.slice(at).trim()) {
      throw new LensError('bad-reply', 'The service sent a list that is not valid JSON.');
    }
    this.rest = withinLimit(this.rest + text.slice(start, at));
    return elements.filter((element) => element.trim());
  }

  end(): string[] | undefined {
    return this.closed ? [] : undefined;
  }
}
