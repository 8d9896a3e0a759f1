import type { Entry } from '../dependency';
import { spanAt } from '../lines';

const START = /^(\s*)([a-z0-9][\w.-]*)(\s*\[[^\]]*\])?\s*(\(\s*)?/i;
const CLAUSES = /^(?:(?:===|[=~!<>]=|[<>])\s*[\w.+!*-]+(?:\s*,\s*)?){0,50}/;
const PINNED = /(?:^|,)\s*===?\s*([\w.+!-]+)\s*(?:,|$)/;

/**
 * Reads a Python requirement such as `name[extra]>=1,<2; python_version < "3.12"`. Markers are not
 * evaluated: the dependency counts on every platform.
 * @param offset Where `text` starts in its file.
 */
export function readPep508(text: string, offset: number): Entry | undefined {
  const [head = '', indent = '', name] = START.exec(text) ?? [];
  if (!name) {
    return undefined;
  }
  const span = spanAt(offset + indent.length, name);
  const rest = text.slice(head.length);
  if (rest.startsWith('@')) {
    return { name, version: null, span, source: /^@\s*(file:|\.)/.test(rest) ? 'workspace' : 'remote' };
  }
  const value = CLAUSES.exec(rest)?.[0].trimEnd() ?? '';
  if (!/^[\s)]*(;|$)/.test(rest.slice(value.length))) {
    return undefined;
  }
  const start = offset + (value ? head : head.trimEnd()).length;
  return {
    name,
    version: pinnedVersion(value),
    span,
    source: 'registry',
    requirement: { value, ...spanAt(start, value) },
  };
}

export function pinnedVersion(clauses: string): string | null {
  return PINNED.exec(clauses)?.[1] ?? null;
}
