import { isKind } from '../base/errors';
import { difference } from '../base/fileChange';
import type { Span } from '../base/span';
import type { IgnoreText } from './edit';
import { FORMATS } from './formats';
import { applyEdits, replace } from '../syntax/layout/lines';
import { entryId } from './read';

interface PlacedId {
  readonly id: string;
  readonly start: number;
}

/** The ids that are entries in one version of an ignore file, in the order of the text. */
export interface IdIndex extends IgnoreText {
  readonly ids: readonly PlacedId[];
}

/**
 * Fails with a `LensError` if the text is broken.
 * @param similar Another version. What the two share is not parsed again, so a long history stays cheap.
 */
export function indexIds(file: IgnoreText, similar?: IdIndex): IdIndex {
  const updated = similar?.format === file.format ? updatedIds(file, similar) : undefined;
  return { ...file, ids: updated ?? parseIds(file) };
}

function parseIds({ format, text }: IgnoreText): PlacedId[] {
  const { entries } = FORMATS[format].read(text);
  return entries.map((entry) => ({ id: entryId(entry), start: entry.id.start })).sort(byStart);
}

function byStart(a: PlacedId, b: PlacedId): number {
  return a.start - b.start;
}

/**
 * Parses the text without the unchanged entries above and below the change. Undefined if that fails, or
 * loses an entry beside the skipped ones: the change may have put them all in a comment or another list.
 */
function updatedIds({ format, text }: IgnoreText, old: IdIndex): PlacedId[] | undefined {
  const change = difference(old.text, text);
  const shift = text.length - old.text.length;
  const above = old.ids.filter(({ start }) => start < change.start);
  const below = old.ids
    .filter(({ start }) => start >= change.end)
    .map(({ id, start }) => ({ id, start: start + shift }));
  const skipped = [
    ...linesBetween(text, above[0], above.at(-2)),
    ...linesBetween(text, below[1], below.at(-1)),
  ];
  const shortened = applyEdits(
    text,
    skipped.map((span) => replace(span, '')),
  );
  const parsed = (skipped.length > 0 ? tryParseIds({ format, text: shortened }) : undefined)?.map(
    ({ id, start }) => ({ id, start: skipped.reduce(offsetAfter, start) }),
  );
  const isKept = (entry: PlacedId | undefined): boolean =>
    !entry || parsed?.some(({ id, start }) => id === entry.id && start === entry.start) === true;
  if (!parsed || ![above.at(-2), below[0], below.at(-1)].every(isKept)) {
    return undefined;
  }
  const isSkipped = ({ start }: PlacedId): boolean =>
    skipped.some((span) => span.start <= start && start < span.end);
  return above.concat(below).filter(isSkipped).concat(parsed).sort(byStart);
}

/** From the start of one id's line to the start of another's, if that is any text. */
function linesBetween(text: string, from: PlacedId | undefined, to: PlacedId | undefined): Span[] {
  if (!from || !to) {
    return [];
  }
  const lineStart = ({ start }: PlacedId): number => text.lastIndexOf('\n', start) + 1;
  const span = { start: lineStart(from), end: lineStart(to) };
  return span.start < span.end ? [span] : [];
}

/** Where an offset is once the skipped text is back. */
function offsetAfter(offset: number, { start, end }: Span): number {
  return offset < start ? offset : offset + end - start;
}

function tryParseIds(file: IgnoreText): PlacedId[] | undefined {
  try {
    return parseIds(file);
  } catch (error) {
    if (!isKind(error, 'bad-input')) {
      throw error;
    }
    return undefined;
  }
}
