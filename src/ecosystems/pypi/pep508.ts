import { nodeAt, stringAt, type SyntaxNode } from '../../syntax/tree';
import type { Entry, Need } from '../dependency';
import { spanAt } from '../lines';
import { packageNameKey } from '../names';

const START = /^(\s*)([a-z0-9][\w.-]*)(\s*\[[^\]]*\])?\s*(\(\s*)?/i;
const CLAUSES = /^(?:(?:===|[=~!<>]=|[<>])\s*[\w.+!*-]+(?:\s*,\s*)?){0,50}/;
const PINNED = /(?:^|,)\s*===?\s*([\w.+!-]+)\s*(?:,|$)/;
const URL_START = /^[a-z][\w+.-]+:(?:\/\/|\S+@)|^git\+|^\$\{(?!PROJECT_ROOT)/i;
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
    mayBeUnlocked: rest.includes(';'),
  };
}

/** Only a folder that is named from the project is its own code. Conda freezes others' as `file:///build/x`. */
export function sourceOfLocation(location: string): Entry['source'] {
  const [place = ''] = location.trim().split(/[\s;#]/, 1);
  return (URL_START.test(place) && !IN_PROJECT.test(place)) || ARCHIVE.test(place) ? 'remote' : 'workspace';
}

export function pinnedVersion(clauses: string): string | null {
  return PINNED.exec(clauses)?.[1] ?? null;
}

/** Of a dependency that Poetry, uv or Pipenv gives as a table. */
export function sourceOfTable(table: SyntaxNode | undefined): Entry['source'] {
  const has = (...keys: string[]): boolean => keys.some((key) => nodeAt(table, key));
  if (has('path', 'file', 'workspace')) {
    return sourceOfLocation(stringAt(table, 'path') ?? stringAt(table, 'file') ?? '.');
  }
  return has('git', 'hg', 'svn', 'bzr', 'url') ? 'remote' : 'registry';
}

export function pythonKey(name: string): string {
  return packageNameKey('PyPI', name);
}

/** @param version Given where several versions of the package are locked. */
export function pythonNeed(name = '', version?: string): Need {
  return { key: version ? `${pythonKey(name)} ${version}` : pythonKey(name) };
}

/** The `hash` of each table, such as those of a package's wheels. */
export function listHashes(files: readonly (SyntaxNode | undefined)[]): string[] {
  return files.flatMap((file) => stringAt(file, 'hash') ?? []);
}

/** Lockfile tools leave out the packaging tools, as every environment has them. */
export function isPreinstalled(name: string): boolean {
  return ['pip', 'setuptools', 'wheel', 'distribute'].includes(pythonKey(name));
}

/** Before dependency groups existed, projects listed their tools as extras with such names. */
export function isDevExtra(name: string): boolean {
  return /^(dev|develop|development|tests?|testing|lint|linting|docs?|typing)$/i.test(name);
}
