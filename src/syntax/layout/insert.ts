import type { TextEdit } from '../../base/span';
import { type List, type Member, membersAt, nodeAt, type SyntaxNode, type Table } from '../tree';
import { insertAt, replace } from './lines';
import { childNodes, isEmpty, isNull, type ParsedText } from './source';
import { block, inline, pair, type WrittenValue } from './values';

/** Sets a member of a table, or adds it. */
export function setMember(source: ParsedText, table: Table, key: string, value: WrittenValue): TextEdit[] {
  const member = table.members.findLast((each) => each.key === key && each.keySpan.start >= table.start);
  if (member) {
    const { start, end } = source.extent(member);
    const isLeftOut = member.value.start === member.value.end && isNull(member.value);
    return isLeftOut
      ? [replace({ start, end: source.next(end) + 1 }, pair(key, value, source.language))]
      : [replace(source.extent(member.value), inline(value, source.language))];
  }
  const written = pair(key, value, source.language);
  if (source.isBracketed(table)) {
    return addInBrackets(source, table, () => written);
  }
  return [
    source.insertBelow(source.endWithComment(source.extent(table)), [keyIndent(source, table) + written]),
  ];
}

/**
 * Adds an item to the list under these keys, and any of the keys that are missing.
 * @param comment Goes on a line above the item.
 */
export function addItem(
  source: ParsedText,
  path: readonly string[],
  item: WrittenValue,
  comment?: string,
): TextEdit[] {
  const depth = path.findIndex((_, index) =>
    isUnset(source, nodeAt(source.root, ...path.slice(0, index + 1))),
  );
  const nest = (keys: readonly string[]): WrittenValue =>
    keys.reduceRight<WrittenValue>((value, key) => ({ [key]: value }), [item]);
  const asBlock = (value: WrittenValue, indent: string): string[] => {
    const lines = block(value, source.indentStep).map((line) => indent + line);
    const itemIndent = /^ */.exec(lines.at(-1) ?? '')?.[0] ?? '';
    return comment ? lines.toSpliced(-1, 0, `${itemIndent}# ${comment}`) : lines;
  };

  const list = source.collection('list', ...path);
  if (list && depth < 0) {
    if (source.isBracketed(list)) {
      return comment && source.language !== 'json'
        ? addCommented(source, list, inline(item, source.language), comment)
        : addInBrackets(source, list, (indent) => spread(source, item, indent));
    }
    const end = source.endWithComment(source.extent(list));
    return [source.insertBelow(end, asBlock([item], source.indentAt(list.start)))];
  }

  const [key = '', ...below] = path.slice(depth);
  const parent = source.collection('table', ...path.slice(0, depth));
  const unset = membersAt(parent).findLast((member) => member.key === key);
  if (parent && source.isBracketed(parent)) {
    const inner = source.eol + source.indentAt(parent.start) + source.indentStep;
    const value = (indent?: string): string =>
      comment && source.language === 'yaml' && below.length === 0
        ? `[${inner}# ${comment}${inner}${inline(item, 'yaml')},${inner}]`
        : spread(source, nest(below), indent);
    return unset
      ? [replace(source.extent(unset.value), value())]
      : addInBrackets(source, parent, (indent) => `${inline(key, source.language)}: ${value(indent)}`);
  }
  if (unset) {
    return fill(
      source,
      unset,
      asBlock(nest(below), source.indentAt(unset.keySpan.start) + source.indentStep),
    );
  }
  return parent
    ? [
        source.insertBelow(
          source.endWithComment(source.extent(parent)),
          asBlock(nest([key, ...below]), keyIndent(source, parent)),
        ),
      ]
    : [source.append(asBlock(nest(path), ''))];
}

/** In YAML an empty `[]` or `{}` is replaced by indented lines. */
function isUnset(source: ParsedText, node: SyntaxNode | undefined): boolean {
  return !node || isNull(node) || (source.language === 'yaml' && isEmpty(node));
}

function fill(source: ParsedText, member: Member, lines: readonly string[]): TextEdit[] {
  const colon = source.skeleton.indexOf(':', member.keySpan.end) + 1;
  const end = Math.max(colon, source.extent(member.value).end);
  return [replace({ start: colon, end }, ''), source.insertBelow(end, lines)];
}

export function keyIndent(source: ParsedText, table: Table): string {
  const last = table.members.at(-1);
  return source.language === 'toml'
    ? source.indentAt(last?.keySpan.start ?? table.start)
    : ' '.repeat(table.start - source.lineStart(table.start));
}

/** @param indent That of the value's first line, if it has a line of its own. */
export function spread(source: ParsedText, value: WrittenValue, indent: string | undefined): string {
  return source.language === 'json' && indent !== undefined
    ? JSON.stringify(value, null, source.indentStep).replaceAll('\n', source.eol + indent)
    : inline(value, source.language);
}

/** Adds a last child, on a line of its own if the others have theirs. */
export function addInBrackets(
  source: ParsedText,
  collection: List | Table,
  write: (indent?: string) => string,
): TextEdit[] {
  const lastChild = childNodes(collection).at(-1);
  const whole = source.extent(collection);
  if (!lastChild) {
    const outer = source.indentAt(whole.start);
    const [indent, { eol }] = [outer + source.indentStep, source];
    const closing = source.startsLine(whole.end - 1) ? '' : eol + outer;
    return [insertAt(whole.start + 1, eol + indent + write(indent) + closing)];
  }
  const last = source.extent(lastChild);
  if (!source.startsLine(last.start) || !source.startsLine(whole.end - 1)) {
    return [insertAt(last.end, `, ${write()}`)];
  }
  const indent = source.indentAt(last.start);
  const hasComma = source.skeleton[source.next(last.end)] === ',';
  return [
    insertAt(last.end, hasComma ? '' : ','),
    source.insertBelow(source.endWithComment(last), [indent + write(indent) + (hasComma ? ',' : '')]),
  ];
}

/** A comment needs a line of its own, so the closing bracket gets one too. */
function addCommented(source: ParsedText, list: List, item: string, comment: string): TextEdit[] {
  const closer = source.extent(list).end - 1;
  const lastItem = list.items.at(-1);
  const last = lastItem && source.extent(lastItem);
  const outer = source.indentAt(list.start);
  const indent =
    last && source.startsLine(last.start) ? source.indentAt(last.start) : outer + source.indentStep;
  const lines = `${indent}# ${comment}${source.eol}${indent}${item},${source.eol}`;
  const comma = last && source.skeleton[source.next(last.end)] !== ',' ? [insertAt(last.end, ',')] : [];
  if (source.startsLine(closer)) {
    return [...comma, insertAt(source.lineStart(closer), lines)];
  }
  // YAML wants a closing bracket indented past its key.
  return [...comma, breakLine(source, closer, lines + (source.language === 'yaml' ? indent : outer))];
}

/** Ends the line before an offset. The line's comment is kept on both halves, as it applies to both. */
export function breakLine(source: ParsedText, offset: number, indent: string): TextEdit {
  const [comment] = source.commentsOn({ start: offset, end: offset });
  const text = `${comment ? ` # ${comment.text}` : ''}${source.eol}${indent}`;
  return replace({ start: source.previous(offset) + 1, end: offset }, text);
}
