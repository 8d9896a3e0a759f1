import type { Span } from '../../base/span';
import type { Text } from '../../syntax/tree';
import type { Entry } from '../dependency';
import { exactNpmVersion, sourceOfSpecifier, unalias } from './specifier';

/** One `name: specifier` pair of a manifest or a catalog. */
export function npmEntry(text: string, key: string, span: Span, specifier: Text): Entry {
  const [name, range] = unalias(key, specifier.value);
  // Some tools escape `<` and `>`, so the range's length in the text can differ from its own.
  const isWrittenPlainly = text.slice(specifier.start, specifier.end).endsWith(range);
  const start = isWrittenPlainly ? specifier.end - range.length : specifier.start;
  const hasRange = !/[:/]/.test(range) && (range === specifier.value || (range !== '' && isWrittenPlainly));
  return {
    name,
    version: exactNpmVersion(range),
    span,
    alias: name === key ? undefined : key,
    source: sourceOfSpecifier(range),
    requirement: hasRange ? { value: range, start, end: specifier.end } : undefined,
  };
}
