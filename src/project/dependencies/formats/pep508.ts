import type { Entry } from '../dependency';
import { spanAt } from '../lines';

const START = /^(\s*)([a-z0-9][\w.-]*)(\s*\[[^\]]*\])?\s*(\(\s*)?/i;
const CLAUSES = /^(?:(?:===|[=~!<>]=|[<>])\s*[\w.+!*-]+(?:\s*,\s*)?){0,50}/;
const PINNED = /(?:^|,)\s*===?\s*([\w.+!-]+)\s*(?:,|$)/;
const ADDRESS = /^[a-z][\w+.-]+:(?:\/\/|\S+@)|^git\+|^\$\{(?!PROJECT_ROOT)/i;
const IN_PROJECT = /^file:\/*(?:\.|\$\{)/;
const ARCHIVE = /\.(?:whl|zip|tar\.gz)$/i;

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
    return { name, version: null, span, source: sourceOfLocation(rest.slice(1)) };
  }
  // pip takes such a version from the environment.
  if (/^[^;]*\$\{/.test(rest)) {
    return { name, version: null, span, source: 'registry' };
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

/** Only a folder that is named from the project is its own code. Conda freezes others' as `file:///build/x`. */
export function sourceOfLocation(location: string): Entry['source'] {
  const [place = ''] = location.trim().split(/[\s;#]/, 1);
  return (ADDRESS.test(place) && !IN_PROJECT.test(place)) || ARCHIVE.test(place) ? 'remote' : 'workspace';
}

export function pinnedVersion(clauses: string): string | null {
  return PINNED.exec(clauses)?.[1] ?? null;
}
