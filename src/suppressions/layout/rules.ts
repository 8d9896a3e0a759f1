import { isText, nodeAt, stringAt, type Table, textAt } from '../../syntax/tree';
import { reviewsIn } from '../dates';
import type { RawEntry } from '../format';
import { type Placed, placeChildren, removeParagraph } from './items';
import { applyEdits } from '../../syntax/layout/lines';
import { isEmpty, isNull, type ParsedText } from '../../syntax/layout/source';

/** The entries of a list of bare ids, whose reasons are comments. */
export function idsAt(source: ParsedText, ...path: string[]): RawEntry[] {
  const list = source.collection('list', ...path);
  return (list ? placeChildren(source, list) : []).flatMap((placed, index) => {
    const id = list?.items[index];
    if (id && id.kind !== 'scalar') {
      throw source.shapeError(id, `${path.join('.')} should list ids`);
    }
    return isText(id) && id.value.trim() ? { ...placed, id } : [];
  });
}

/** The mappings of a list. A rule's reason is its own member, else its comments. */
export function rulesAt(
  source: ParsedText,
  path: readonly string[],
  reasonKey: string,
): { rule: Table; placed: Placed }[] {
  const list = source.collection('list', ...path);
  return (list ? placeChildren(source, list) : []).flatMap((placed, index) => {
    const rule = list?.items[index];
    if (!rule || isNull(rule)) {
      return [];
    }
    if (rule.kind !== 'table') {
      throw source.shapeError(rule, `each item of ${path.join('.')} should be a mapping`);
    }
    return { rule, placed: withReason(placed, textAt(rule, reasonKey)?.value) };
  });
}

export function withReason(placed: Placed, reason: string | undefined): Placed {
  return reason?.trim() ? { ...placed, reason, reviews: [...placed.reviews, ...reviewsIn(reason)] } : placed;
}

/** Removes the last of these keys if nothing is under it, and then those above it likewise. Comments stay. */
export function dropEmptyKeys(
  parse: (text: string) => ParsedText,
  text: string,
  path: readonly string[],
): string {
  const source = parse(text);
  const parent = nodeAt(source.root, ...path.slice(0, -1));
  const index = parent?.kind === 'table' ? parent.members.findIndex(({ key }) => key === path.at(-1)) : -1;
  const member = parent?.kind === 'table' ? parent.members[index] : undefined;
  if (parent?.kind !== 'table' || !member || !isEmpty(member.value)) {
    return text;
  }
  const placed = placeChildren(source, parent)[index];
  const span = source.extent(member);
  const isShared = source.isBracketed(parent) || source.language === 'yaml';
  const hasComments = (isShared ? placed?.comments?.() : source.commentsOn(span))?.length !== 0;
  const edits = isShared ? placed?.remove() : [removeParagraph(source, span)];
  return hasComments || !edits ? text : dropEmptyKeys(parse, applyEdits(text, edits), path.slice(0, -1));
}

/** Those of these settings, each a path with dots, that are turned on or list something. */
export function activeSettings({ root }: ParsedText, ...names: string[]): string[] {
  return names.filter((name) => {
    const node = nodeAt(root, ...name.split('.'));
    return (
      node && !isNull(node) && !isEmpty(node) && !['', 'false', 'none'].includes(stringAt(node) ?? 'set')
    );
  });
}
