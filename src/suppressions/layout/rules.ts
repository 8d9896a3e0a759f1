import { isText, type Table, textAt } from '../../syntax/tree';
import { reviewsIn } from '../dates';
import type { RawEntry } from '../format';
import { type Placed, placeChildren } from './items';
import { isNull, type ParsedText } from '../../syntax/layout/source';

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
