import { LensError } from '../../core/errors';
import { oneLine } from '../../core/escape';
import { lineFinder } from '../../core/span';
import { truncate } from '../../core/wording';

/** Real files stay under 40 levels: the deepest are old npm lockfiles. */
export const MAX_DEPTH = 200;

export function syntaxError(format: string, text: string, offset: number, reason: string): LensError {
  const cause = truncate(oneLine(reason), 120).replace(/\.$/, '');
  return new LensError('bad-input', `Line ${lineFinder(text)(offset)} is not valid ${format}: ${cause}.`);
}

export function tooDeep(format: string): LensError {
  return new LensError('limit', `The ${format} is nested past the limit of ${MAX_DEPTH} levels.`);
}
