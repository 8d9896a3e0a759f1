import { alternatives, blank, blankSpans, type CreateReader, FactList } from './facts';
import { findNodes, nodeSpan } from './parser';

/** A name with this suffix stands for a package and those below it. */
export const WITH_SUBPACKAGES = '.*';

/** The library has no grammar for Kotlin. Its comments can be nested. */
const KOTLIN_COMMENT_OR_STRING =
  /\/\/.*|\/\*(?:\/\*[^]*?\*\/|[^])*?(?:\*\/|$)|"""[^]*?(?:"""|$)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'/g;

/** Java and Kotlin. A class's full name counts as an import. */
export const createJvmReader: CreateReader = (search, parser) => {
  const names = new Set(search.names);
  const roots = search.names.map((name) =>
    name.replace(WITH_SUBPACKAGES, '').split('.').slice(0, 3).join('.'),
  );
  const qualified = new RegExp(`(?<![\\w.]|package\\s{1,9})${alternatives(roots)}\\.[\\w.*]+`, 'g');
  const listNames = (written: string): string[] => {
    const parts = written.split('.');
    const classAt = parts.findIndex((part) => /^[A-Z*]/.test(part));
    const own = parts.slice(0, classAt < 0 ? -1 : classAt);
    const above = own.map((_, at) => own.slice(0, at + 1).join('.') + WITH_SUBPACKAGES);
    return [own.join('.'), ...above].filter((name) => names.has(name));
  };

  return async (text, file) => {
    const list = new FactList(text);
    const last = [...text.matchAll(qualified)].findLast(([written]) => listNames(written).length > 0);
    if (!last) {
      return list.facts;
    }
    const code = /\.kt$/i.test(file)
      ? text.replace(KOTLIN_COMMENT_OR_STRING, blank)
      : await parser.parse(
          'java',
          text,
          (root) =>
            blankSpans(
              text,
              findNodes(root, 'line_comment', 'block_comment', 'string_literal').map(nodeSpan),
            ),
          last.index,
        );
    for (const { 0: written, index } of code.matchAll(qualified)) {
      listNames(written).forEach((name) => list.use({ start: index, end: index + written.length }, { name }));
    }
    return list.facts;
  };
};
