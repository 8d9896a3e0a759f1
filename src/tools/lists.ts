import { clamp } from 'es-toolkit';
import * as v from 'valibot';
import { parseId } from '../model/ids';
import { formatNumber } from '../model/wording';
import type { ToolRow } from './reply';

export const MAX_ROWS = 50;
const DEFAULT_ROWS = 20;

export const LIMIT = v.optional(
  v.pipe(
    v.number(),
    // A model that asks for too many rows is better served by the most there can be than by an error.
    v.transform((wanted) => clamp(Math.floor(wanted), 1, MAX_ROWS)),
    v.integer(),
    v.minValue(1),
    v.maxValue(MAX_ROWS),
    v.description('The maximum number of rows to return.'),
  ),
  DEFAULT_ROWS,
);

export const PAGING = {
  limit: LIMIT,
  offset: v.optional(
    v.pipe(v.number(), v.integer(), v.minValue(0), v.description('How many rows to skip.')),
    0,
  ),
};

export const IDS = v.pipe(
  v.array(v.string()),
  v.description(`CVE, GHSA, PYSEC, RUSTSEC or GO ids. At most ${MAX_ROWS}.`),
);

export interface ToolPage {
  readonly total: number;
  readonly rows: readonly ToolRow[];
  /** How to get what was left out. */
  readonly more: string | undefined;
}

/** @param narrowing Another way to get fewer rows, such as 'narrow the list with "query"'. */
export function paginate<Item>(
  items: readonly Item[],
  { limit, offset }: { limit: number; offset: number },
  toRow: (item: Item) => ToolRow,
  narrowing?: string,
): ToolPage {
  const rows = items.slice(offset, offset + limit).map(toRow);
  const end = offset + rows.length;
  const next = `For the next rows, set "offset" to ${end}${narrowing ? `, or ${narrowing}` : ''}.`;
  const shown = `${formatNumber(rows.length)} of ${formatNumber(items.length)} rows are shown.`;
  const more = end < items.length ? `${shown} ${next}` : shown;
  return { total: items.length, rows, more: rows.length < items.length ? more : undefined };
}

/** The distinct ids that one call answers. */
export function firstIds(texts: readonly string[]): { ids: string[] } & Omit<ToolPage, 'rows'> {
  const all = [...new Set(texts.map(parseId))];
  const more = `Only the first ${MAX_ROWS} of ${formatNumber(all.length)} ids were checked. Ask again for the others.`;
  return { ids: all.slice(0, MAX_ROWS), total: all.length, more: all.length > MAX_ROWS ? more : undefined };
}
