import { printParseErrorCode, visit } from 'jsonc-parser';
import { TreeBuilder } from './builder';
import { syntaxError } from './errors';
import type { SyntaxNode } from './tree';

/** Comments and trailing commas pass, as they do in most of the tools whose files these are. */
export function parseJson(text: string): SyntaxNode {
  const builder = new TreeBuilder('JSON');
  const addScalar = (value: unknown, start: number, length: number): void => {
    const end = start + length;
    builder.add(
      typeof value === 'string'
        ? { kind: 'scalar', value, start: start + 1, end: end - 1 }
        : { kind: 'scalar', value: value === null ? null : text.slice(start, end), start, end },
    );
  };
  visit(
    text,
    {
      onObjectBegin: (start) => builder.open('table', start),
      onArrayBegin: (start) => builder.open('list', start),
      onObjectEnd: (offset) => builder.close(offset + 1),
      onArrayEnd: (offset) => builder.close(offset + 1),
      onObjectProperty: addScalar,
      onLiteralValue: addScalar,
      onError(code, offset, length) {
        const reason =
          offset + length >= text.trimEnd().length && offset > 0
            ? 'the text ends too soon, and may be cut off'
            : printParseErrorCode(code).replace(/\B[A-Z](?=[a-z])/g, ' $&');
        throw syntaxError('JSON', text, offset, text.trim() ? reason.toLowerCase() : 'the file is empty');
      },
    },
    { allowTrailingComma: true },
  );
  return builder.roots[0] ?? { kind: 'scalar', value: null, start: 0, end: 0 };
}
