import path from 'node:path';
import picomatch from 'picomatch';
import type { ReadContext } from '../readContext';

/** A statement that runs another file as a part of this one. The group is the code that gives its path. */
export const EVALUATES = /(?:\beval_gemfile|\b(?:instance_)?eval[\s(]+(?:File|IO)\.read)\b(.*)/;

const OWN_FOLDER = /#\{(?:__dir__|File\.dirname[( ]__FILE__\)?)\}/g;

/**
 * The path that Ruby code such as `File.expand_path("shared.rb", __dir__)` gives. Undefined if it is computed.
 * @param file The one that has the code.
 */
export function evaluatePath(code: string, file: string): string | undefined {
  const [expression = ''] = code.replace(OWN_FOLDER, '.').split(/\s(?:if|unless)\b|\.each\b/, 1);
  const parts = [...expression.matchAll(/"([^"]*)"|'([^']*)'/g)].map(([, a, b]) => a ?? b ?? '');
  if (parts.length === 0 || expression.includes('#{') || /\bENV\b/.test(expression)) {
    return undefined;
  }
  const base = /,\s*__FILE__/.test(expression) ? file : path.dirname(file);
  return path.join(base, ...parts);
}

/** The files that match an absolute path with `*` in its names. */
export function expandGlob(pattern: string, context: ReadContext): string[] {
  const { dir, base } = path.parse(pattern);
  if (!pattern.includes('*') || base === '') {
    return [pattern];
  }
  const isMatch = picomatch(base);
  return expandGlob(dir, context).flatMap((folder) =>
    context.list(folder).flatMap((name) => (isMatch(name) ? path.join(folder, name) : [])),
  );
}
