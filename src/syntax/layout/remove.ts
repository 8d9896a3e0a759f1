import type { Span, TextEdit } from '../../base/span';
import { membersAt, nodeAt } from '../tree';
import { replace } from './lines';
import { jsonSource, yamlSource } from './parse';
import type { ParsedText } from './source';

/** Removes a key, and each table above it that would be left empty. */
export function removeKey(text: string, language: 'json' | 'yaml', keys: readonly string[]): TextEdit[] {
  const source = language === 'json' ? jsonSource(text) : yamlSource(text);
  if (!nodeAt(source.root, ...keys)) {
    return [];
  }
  const depth = keys.findLastIndex(
    (_, at) => at === 0 || membersAt(source.root, ...keys.slice(0, at)).length > 1,
  );
  const table = nodeAt(source.root, ...keys.slice(0, depth));
  const member = membersAt(table).findLast(({ key }) => key === keys[depth]);
  if (!table || !member) {
    return [];
  }
  const span = source.extent(member);
  const wholeLines = [source.removeLines(span)];
  return source.isBracketed(table) ? removeFromBrackets(source, span, wholeLines) : wholeLines;
}

/** @param wholeLines What removes the item where it has lines of its own. */
export function removeFromBrackets(source: ParsedText, span: Span, wholeLines: TextEdit[]): TextEdit[] {
  const [before, after] = [source.previous(span.start), source.next(span.end)];
  const hasComma = source.skeleton[after] === ',';
  const end = hasComma ? after + 1 : span.end;
  const commaBefore = !hasComma && source.skeleton[before] === ',';
  const dropComma = replace({ start: before, end: before + 1 }, '');
  if (source.startsLine(span.start) && source.next(end) > source.lineEnd(span.end)) {
    const commaBelow = after > source.lineEnd(span.end) && hasComma;
    return [
      ...(commaBefore && source.language === 'json' ? [dropComma] : []),
      ...wholeLines,
      ...(commaBelow ? [replace({ start: after, end }, '')] : []),
    ];
  }
  if (commaBefore && source.lineOf(before) === source.lineOf(span.start)) {
    return [replace({ start: before, end }, '')];
  }
  const following = source.next(end);
  const gap = hasComma && following < source.lineEnd(end) ? following : end;
  return [
    ...(commaBefore && source.language === 'json' ? [dropComma] : []),
    replace({ start: span.start, end: gap }, ''),
  ];
}
