import { LensError } from '../base/errors';
import { oneLine } from '../base/escape';
import { lineFinder } from '../base/span';
import { formatNumber, truncate } from '../model/wording';

/** Real files stay under 40 levels: the deepest are old npm lockfiles. */
export const MAX_DEPTH = 200;

export function syntaxError(format: string, text: string, offset: number, reason: string): LensError {
  const cause = truncate(oneLine(reason), 120).replace(/\.$/, '');
  const line = lineFinder(text)(offset);
  return new LensError('bad-input', `Line ${line} is not valid ${format}: ${cause}.`, { line });
}

export function tooDeep(format: string): LensError {
  return new LensError('limit', `The ${format} is nested deeper than the limit of ${MAX_DEPTH} levels.`);
}

/** Counts words, signs and lines, without keeping them. */
export function checkTokenCount(text: string, limit: number): void {
  const token = /[\w.-]+|[^ \t\r]/g;
  for (let count = 0; text.length > limit && token.test(text); count++) {
    if (count >= limit) {
      throw new LensError(
        'limit',
        `It has more than the limit of ${formatNumber(limit)} words, signs and lines.`,
      );
    }
  }
}
