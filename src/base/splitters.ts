import { LensError } from './errors';
import { MIB } from './sizes';
import { parseOrUndefined } from './validate';

/** The most that one element of a list may take. The largest real CVE record has 690 KB. */
export const MAX_ELEMENT_LENGTH = 16 * MIB;

/** Cuts text that arrives in pieces into the elements of a list, each still JSON text. */
export interface Splitter {
  push(text: string): string[];
  /** The last elements, or undefined if the text stopped before the list did. */
  end(): string[] | undefined;
}

function withinLimit(element: string, sender: string, limit = MAX_ELEMENT_LENGTH): string {
  if (element.length > limit) {
    throw new LensError('limit', `${sender} sent a record over the limit of ${limit / MIB} MiB.`);
  }
  return element;
}

export class LineSplitter implements Splitter {
  private rest = '';

  constructor(private readonly sender: string) {}

  push(text: string): string[] {
    const [first = '', ...others] = text.split('\n');
    const lines = [withinLimit(this.rest + first, this.sender), ...others];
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
 * Finds only where the elements of a JSON array end, and leaves reading them to `JSON.parse`. A streaming
 * parser takes over twice as long, which a user would feel in a sync of all of NVD's files.
 */
export class ArraySplitter implements Splitter {
  private rest = '';
  private depth = 0;
  private inString = false;
  private escaped = false;
  private closed = false;

  /** @param level 1 for an array that is the whole text, 2 for one that is a member of an object. */
  constructor(
    private readonly sender: string,
    private readonly level = 1,
    private readonly limit?: number,
  ) {}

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
        start = ++this.depth === this.level ? at + 1 : start;
      } else if (char === ']' || char === '}' || char === ',') {
        if (this.depth === this.level) {
          elements.push(withinLimit(this.rest + text.slice(start, at), this.sender, this.limit));
          this.rest = '';
          start = at + 1;
        }
        this.closed = char !== ',' && --this.depth === 0;
      }
    }
    if (this.closed && text.slice(at).trim()) {
      throw new LensError('bad-reply', `${this.sender} sent a list that is not valid JSON.`);
    }
    if (this.depth >= this.level) {
      this.rest = withinLimit(this.rest + text.slice(start, at), this.sender, this.limit);
    }
    return elements.filter((element) => element.trim());
  }

  end(): string[] | undefined {
    return this.closed ? [] : undefined;
  }
}
