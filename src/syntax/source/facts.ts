import { escapeRegExp } from 'es-toolkit';
import { lineFinder, type Span } from '../../base/span';
import type { UsageDoubt } from '../../model/codeUsage';
import type { SourceParser } from './parser';

/** A function, type or `Type.method`, within what is imported under `name`. */
export interface SourceSymbol {
  readonly name: string;
  readonly symbol: string;
}

/** What to look for in a project's files. */
export interface SourceSearch {
  /** What imports call the packages. */
  readonly names: readonly string[];
  readonly symbols: readonly SourceSymbol[];
  /** What scripts and settings may call them. */
  readonly words: readonly string[];
  /** All names that the project can import. */
  readonly known: readonly string[];
}

/** An import of one of the names, or a reference to one of the symbols. */
export interface SourceUse {
  readonly name: string;
  readonly symbol?: string;
  /** The symbol as people write it. */
  readonly label?: string;
  readonly line: number;
  readonly column: number;
  readonly length: number;
  readonly isTypeOnly?: boolean;
  readonly isTest?: boolean;
}

export interface SourceFacts {
  readonly uses: readonly SourceUse[];
  /** The names and words that it has outside an import, in lower case. */
  readonly mentions: readonly string[];
  /** Why it may use any package. */
  readonly doubt?: UsageDoubt;
}

export type SourceReader = (text: string, file: string) => Promise<SourceFacts>;
export type CreateReader = (search: SourceSearch, parser: SourceParser) => SourceReader;

/** Collects the facts of one text. */
export class FactList {
  doubt: UsageDoubt | undefined;
  private readonly uses: SourceUse[] = [];
  private readonly mentions = new Set<string>();
  private findLine: ((offset: number) => number) | undefined;

  constructor(private readonly text: string) {}

  get facts(): SourceFacts {
    return { uses: this.uses, mentions: [...this.mentions], doubt: this.doubt };
  }

  use({ start, end }: Span, use: Omit<SourceUse, 'line' | 'column' | 'length'>): void {
    this.findLine ??= lineFinder(this.text);
    const column = start - this.text.lastIndexOf('\n', start) - 1;
    this.uses.push({ ...use, line: this.findLine(start), column, length: end - start });
  }

  mention(words: Iterable<string>): void {
    for (const word of words) {
      this.mentions.add(word.toLowerCase());
    }
  }
}

/** The source of a pattern for any of these texts, longest first. */
export function alternatives(texts: readonly string[]): string {
  const sorted = [...new Set(texts)].sort((a, b) => b.length - a.length);
  return sorted.length > 0 ? `(?:${sorted.map(escapeRegExp).join('|')})` : '(?!)';
}

/** Unlike `matchAll`, it does not copy the pattern, which would take longer than searching a small file. */
export function findMatches(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    matches.push(match);
  }
  return matches;
}

/** Gives the search's names and words that a text has as whole words, in any letter case. */
export function wordFinder({ names, words }: SourceSearch): (text: string) => string[] {
  const all = [...new Set([...names, ...words].map((word) => word.toLowerCase()))];
  const pattern = new RegExp(`(?<![a-z\\d])${alternatives(all)}(?![a-z\\d])`, 'gi');
  return (text) => {
    const found = [...new Set(text.match(pattern))].map((word) => word.toLowerCase());
    // A longer word hides those within it.
    return found.length > 0 ? all.filter((word) => found.some((each) => hasPart(each, word))) : [];
  };
}

function hasPart(word: string, part: string): boolean {
  const spaced = (text: string): string => ` ${text.replace(/[^a-z\d]+/g, ' ').trim()} `;
  return word.includes(part) && spaced(word).includes(spaced(part));
}

/** Spaces in place of all but the line breaks, so that offsets and lines stay. */
export function blank(text: string): string {
  return text.replace(/[^\n]+/g, (line) => ' '.repeat(line.length));
}

/** @param spans In the order of their starts. One may be within another. */
export function blankSpans(text: string, spans: readonly Span[]): string {
  let result = '';
  for (const { start, end } of spans) {
    if (start >= result.length) {
      result += text.slice(result.length, start) + blank(text.slice(start, end));
    }
  }
  return result + text.slice(result.length);
}
