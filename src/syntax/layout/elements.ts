import type { Span, TextEdit } from '../../base/span';
import type { XmlElement } from '../xml';
import { insertAt, type Lines, replace } from './lines';

export interface XmlComment extends Span {
  readonly text: string;
}

/** An element with its comments: those on the lines above it, and those after it on its own line. */
export interface Commented {
  readonly element: XmlElement;
  readonly comments: XmlComment[];
}

export function commentedChildren(lines: Lines, parent: XmlElement): Commented[] {
  const children = parent.children.map((element): Commented => ({ element, comments: [] }));
  for (let index = 0; index <= children.length; index++) {
    const [before, after] = [children[index - 1], children[index]];
    const start = before?.element.end ?? parent.content.start;
    const gap = lines.text.slice(start, after?.element.start ?? parent.content.end);
    for (const { 0: whole, 1: text, index: at } of gap.matchAll(/<!\[CDATA\[[^]*?\]\]>|<!--([^]*?)-->/g)) {
      const trails = before && lines.lineOf(start) === lines.lineOf(start + at);
      if (text !== undefined) {
        (trails ? before : after)?.comments.push({
          start: start + at,
          end: start + at + whole.length,
          text: text.trim(),
        });
      }
    }
  }
  return children;
}

export function withComments({ element, comments }: Commented): Span {
  return {
    start: Math.min(element.start, comments[0]?.start ?? Infinity),
    end: Math.max(element.end, comments.at(-1)?.end ?? 0),
  };
}

/** With its lines, if it has them to itself. */
export function removeSpan(lines: Lines, span: Span): TextEdit {
  const isAlone = lines.startsLine(span.start) && !lines.text.slice(span.end, lines.lineEnd(span.end)).trim();
  return isAlone ? lines.removeLines(span) : replace(span, '');
}

/** What goes between an element and a new sibling. */
export function elementSeparator(lines: Lines, { start }: Span): string {
  return lines.startsLine(start) ? lines.eol + lines.indentAt(start) : '';
}

/** The element's name with its prefix. */
export function elementTag(text: string, { start }: XmlElement): string {
  return /^<([^\s/>]+)/.exec(text.slice(start))?.[1] ?? '';
}

export function setAttribute(text: string, element: XmlElement, name: string, value: string): TextEdit {
  const startTag = text.slice(element.start, element.content.start);
  const found = [...startTag.matchAll(/\s([^\s=]+)\s*=\s*("[^"]*"|'[^']*')/g)].find(
    (match) => match[1] === name,
  );
  if (!found) {
    return insertAt(element.start + 1 + elementTag(text, element).length, ` ${name}="${value}"`);
  }
  const end = element.start + found.index + found[0].length - 1;
  return replace({ start: end - (found[2]?.length ?? 0) + 2, end }, value);
}

export function escapeXml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
