import { stringify } from 'csv-stringify/sync';
import { oneLine } from './escape';

export type Cell = string | number | null | undefined;

/** Without it, Excel reads UTF-8 as a legacy encoding. */
export const BYTE_ORDER_MARK = '\ufeff';

/** One record with its line break. No cell can be a formula. */
export function csvLine(cells: readonly Cell[]): string {
  // Trimming comes first, as a spreadsheet also runs a formula that follows white space.
  const trimmed = cells.map((cell) => (typeof cell === 'string' ? oneLine(cell) : cell));
  return stringify([trimmed], { escape_formulas: true, quoted_match: ';', record_delimiter: 'windows' });
}
