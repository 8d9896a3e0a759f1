import type { Span, TextEdit } from '../../base/span';
import { isText, type List, type Table } from '../../syntax/tree';
import { restamp, reviewsIn, stamp, withoutStamps } from '../dates';
import type { RawEntry } from '../format';
import { checkEntryLimit, MAX_REASON_LENGTH } from '../limits';
import { breakLine } from '../../syntax/layout/insert';
import { insertAt, replace } from '../../syntax/layout/lines';
import { removeFromBrackets } from '../../syntax/layout/remove';
import { childNodes, type Comment, type ParsedText } from '../../syntax/layout/source';

/** What an entry gets from where it stands: its comments, and the edits that every format makes alike. */
export type Placed = Pick<
  RawEntry,
  'reason' | 'reviews' | 'isolate' | 'remove' | 'review' | 'comments' | 'annotate'
>;

interface Item extends Span {
  readonly above: Comment | undefined;
  /** Whether the comment above applies to other items too. */
  shared: boolean;
}

/** Places each child of a collection. */
export function placeChildren(source: ParsedText, collection: List | Table): Placed[] {
  const children = childNodes(collection);
  const isBracketed = source.isBracketed(collection);
  const spans = children.map((child) => {
    const span = source.extent(child);
    const dash = source.previous(span.start);
    const hasDash = !isBracketed && collection.kind === 'list' && source.skeleton[dash] === '-';
    return hasDash ? { start: dash, end: span.end } : span;
  });
  const holdsIds = collection.kind === 'list' && collection.items.every(isText);
  return place(source, spans, holdsIds).map((placed, index) => {
    const [before, span = collection, after] = [spans[index - 1], spans[index], spans[index + 1]];
    if (isBracketed) {
      return {
        ...placed,
        isolate: () => (source.language === 'json' ? [] : isolate(source, [before, span, after])),
        remove: () => removeFromBrackets(source, span, placed.remove()),
      };
    }
    // Some tools refuse a key with nothing under it.
    const colon = source.previous(span.start);
    const isLast = children.length === 1 && source.skeleton[colon] === ':';
    const empty = insertAt(colon + 1, collection.kind === 'list' ? ' []' : ' {}');
    return isLast ? { ...placed, remove: () => [empty, ...placed.remove()] } : placed;
  });
}

/** @param sharing Whether a comment also applies to the items that follow the first without a gap. */
export function place(source: ParsedText, spans: readonly Span[], sharing: boolean): Placed[] {
  checkEntryLimit(spans.length);
  const items: Item[] = [];
  for (const { start, end } of spans) {
    const [previous, above] = [items.at(-1), source.commentAbove(start)];
    const gap = previous ? source.lineOf(start) - source.lineOf(source.endWithComment(previous)) : Infinity;
    if (previous && (gap <= 0 || (sharing && gap === 1))) {
      previous.shared = true;
      items.push({ start, end, above: sharing ? previous.above : undefined, shared: true });
    } else {
      items.push({ start, end, above, shared: false });
    }
  }
  // One long comment may apply to thousands of items.
  const reviews = new Map<Comment, string[]>();
  const reviewsOf = (comment: Comment): string[] =>
    reviews.get(comment) ?? reviews.set(comment, reviewsIn(comment.text)).get(comment) ?? [];

  return items.map((item) => {
    const trailing = source.commentsOn(item);
    const own = {
      start: item.shared ? item.start : (item.above ?? item).start,
      end: source.endWithComment(item),
    };
    const cut = ({ text }: Comment): string => text.slice(0, MAX_REASON_LENGTH * 2).trim();
    const remarks = [item.above && cut(item.above), ...trailing.map(cut).map(withoutStamps)];
    return {
      reason: remarks.filter(Boolean).join(' '),
      reviews: [...(item.above ? [item.above] : []), ...trailing].flatMap(reviewsOf),
      remove: () => [removeParagraph(source, own)],
      comments: () => commentLines(source, own),
      annotate: (lines) => {
        const indent = source.indentAt(own.start);
        const text = lines.map((line) => `${indent}# ${line}${source.eol}`).join('');
        return [insertAt(source.lineStart(own.start), text)];
      },
      review: source.language === 'json' ? undefined : (day) => review(source, item, own, day),
    };
  });
}

/** Removes the span's lines, with the blank line that was only there to set them apart. */
export function removeParagraph(source: ParsedText, span: Span): TextEdit {
  const { start, end } = source.removeLines(span);
  const isBlank = (offset: number): boolean =>
    !source.text.slice(source.lineStart(offset), source.lineEnd(source.lineStart(offset))).trim();
  const isLast = end === source.text.length;
  if (start > 0 && isBlank(start - 1) && (isLast || isBlank(end))) {
    return replace({ start: source.lineStart(start - 1), end }, '');
  }
  return replace(
    {
      start,
      end: start === 0 && !isLast && isBlank(end) ? source.removeLines({ start: end, end }).end : end,
    },
    '',
  );
}

function commentLines(source: ParsedText, span: Span): string[] {
  return source
    .commentsOn(span)
    .flatMap(({ start, end }) => source.text.slice(start, end).split('\n'))
    .map((line) => line.trim().replace(/^#+ ?/, ''));
}

/** A new stamp trails the item's own line, where it can't be taken for a neighbor's. */
function review(source: ParsedText, item: Span, own: Span, day: string): TextEdit[] {
  // A YAML anchor shares its text with other entries.
  const lends = source.skeleton.slice(own.start, own.end).includes('&');
  const moved = lends ? [] : restamp(source.text, own.start, own.end, day);
  if (moved.length > 0) {
    return moved;
  }
  const line = lineForComment(source, item);
  const [comment] = source.commentsOn({ start: line, end: line });
  return [insertAt(comment?.end ?? source.lineEnd(line), `${comment ? '' : ' #'} ${stamp(day)}`)];
}

/** The item's first line, unless a string runs on past its end. */
function lineForComment(source: ParsedText, item: Span): number {
  return source.skeleton[source.lineEnd(item.start)] === 'x' ? item.end : item.start;
}

function isolate(source: ParsedText, neighbours: readonly (Span | undefined)[]): TextEdit[] {
  return neighbours.flatMap((span, index) => {
    const before = neighbours[index - 1];
    if (!span || !before || source.lineOf(before.end) < source.lineOf(span.start)) {
      return [];
    }
    const deeper = source.startsLine(before.start) ? '' : source.indentStep;
    return breakLine(source, span.start, source.indentAt(span.start) + deeper);
  });
}
