import type { TextEdit } from '../../base/span';
import type { NewElement } from '../../model/fixPlan';
import { elementsAt, parseXml, type XmlElement } from '../xml';
import { elementTag } from './elements';
import { insertAt, Lines, replace } from './lines';

export function addElement(text: string, { path, tag, lines: content, before }: NewElement): TextEdit {
  const lines = new Lines(text);
  const root = parseXml(text);
  const existing = path.flatMap((_, at) => elementsAt(root, ...path.slice(0, at + 1)).slice(0, 1));
  const added = [...path.slice(existing.length), tag].reduceRight(
    (inner, each) => [`<${each}>`, ...inner.map((line) => lines.indentStep + line), `</${each}>`],
    content,
  );
  const parent = existing.at(-1);
  const [next] = parent || before === undefined ? [] : elementsAt(root, before);
  return addChildElement(lines, parent ?? root, added, next);
}

/** @param before The child that it goes above. Without one it goes last. */
export function addChildElement(
  lines: Lines,
  parent: XmlElement,
  child: readonly string[],
  before?: XmlElement,
): TextEdit {
  const { text, eol } = lines;
  const outer = lines.indentAt(parent.start);
  const sibling = before ?? parent.children.at(-1);
  const indent =
    sibling && lines.startsLine(sibling.start) ? lines.indentAt(sibling.start) : outer + lines.indentStep;
  const added = child.map((line) => eol + indent + line).join('');
  if (text.startsWith('/>', parent.end - 2)) {
    return replace(
      { start: parent.end - 2, end: parent.end },
      `>${added}${eol}${outer}</${elementTag(text, parent)}>`,
    );
  }
  const previous = before && parent.children[parent.children.indexOf(before) - 1];
  const end = previous ? previous.end : text.slice(0, parent.content.end).trimEnd().length;
  // A comment after the previous element stays on its line.
  const isLineEnd = /^\s*(?:<!--(?:(?!-->).)*-->\s*)?$/.test(text.slice(end, lines.lineEnd(end)));
  return insertAt(isLineEnd ? lines.lineEnd(end) : end, isLineEnd ? added : added + eol + outer);
}
