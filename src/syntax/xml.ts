import { SaxesParser } from 'saxes';
import { LensError } from '../base/errors';
import type { Span } from '../base/span';
import { MAX_DEPTH, syntaxError, tooDeep } from './errors';

/** The span runs from the `<` of the start tag to the `>` of the end tag. */
export interface XmlElement extends Span {
  /** Without its prefix. */
  readonly name: string;
  readonly namespace: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly children: readonly XmlElement[];
  /** Its own text and CDATA, trimmed. */
  readonly text: string;
  /** What lies between its tags, trimmed. */
  readonly content: Span;
}

interface OpenElement {
  readonly start: number;
  readonly contentStart: number;
  readonly children: XmlElement[];
  text: string;
}

const ATTRIBUTE = /\s([^\s=]+)\s*=\s*("[^"]*"|'[^']*')/g;

/** Returns the root element. No entity is ever expanded or fetched. */
export function parseXml(text: string): XmlElement {
  const parser = new SaxesParser({ xmlns: true });
  const stack: OpenElement[] = [];
  const roots: XmlElement[] = [];
  const tagStart = (): number => text.lastIndexOf('<', parser.position - 1);
  const addText = (more: string): void => {
    const open = stack.at(-1);
    if (open) {
      open.text += more;
    }
  };
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('doctype', (doctype) => {
    if (doctype.includes('<!ENTITY')) {
      throw new LensError(
        'limit',
        'The XML declares entities, which are not expanded. Write out their text.',
      );
    }
  });
  parser.on('opentag', () => {
    if (
      stack.push({ start: tagStart(), contentStart: parser.position, children: [], text: '' }) > MAX_DEPTH
    ) {
      throw tooDeep('XML');
    }
  });
  parser.on('closetag', (tag) => {
    const open = stack.pop();
    if (open) {
      (stack.at(-1)?.children ?? roots).push({
        name: tag.local,
        namespace: tag.uri,
        attributes: Object.fromEntries(Object.values(tag.attributes).map(({ name, value }) => [name, value])),
        children: open.children,
        text: open.text.trim(),
        content: trimmed(text, open.contentStart, Math.max(open.contentStart, tagStart())),
        start: open.start,
        end: parser.position,
      });
    }
  });
  parser.on('error', ({ message }) => {
    // Maven takes HTML's entities, which stay as written here, and an `xsi:` that is never declared.
    if (!/undefined entity|unbound namespace prefix/.test(message)) {
      throw syntaxError('XML', text, parser.position - 1, message.replace(/^\d+:\d+: /, ''));
    }
  });
  parser.write(text).close();
  const [root] = roots;
  if (!root) {
    throw syntaxError('XML', text, 0, 'it has no root element');
  }
  return root;
}

function trimmed(text: string, start: number, end: number): Span {
  const content = text.slice(start, end).trimStart();
  return { start: end - content.length, end: end - content.length + content.trimEnd().length };
}

/** All the elements down this path of names. */
export function elementsAt(element: XmlElement, ...path: string[]): XmlElement[] {
  return path.reduce(
    (parents, name) => parents.flatMap(({ children }) => children.filter((child) => child.name === name)),
    [element],
  );
}

/** Where an attribute's value is written, without its quotes. */
export function attributeSpan(text: string, element: XmlElement, name: string): Span | undefined {
  const startTag = text.slice(element.start, element.content.start);
  for (const { 0: whole, 1: found, 2: quoted = '', index } of startTag.matchAll(ATTRIBUTE)) {
    if (found === name) {
      const end = element.start + index + whole.length;
      return trimmed(text, end - quoted.length + 1, end - 1);
    }
  }
  return undefined;
}
