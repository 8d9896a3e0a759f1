import { syntaxError } from '../../syntax/errors';
import { cutOffProblem, directKey, type Entry, type Listing, type Need, notThisFormat } from '../dependency';
import { spanAt, withoutComments } from '../lines';

/** `"plug": {:hex,`. The key is the application's name, which need not be the package's. */
const ENTRY_START = /(?<![\w"])("?)([\w.-]+)\1(?::|\s*=>)\s*\{\s*:(\w+)\s*,/g;

/** After the version, an old file has fewer fields. */
const PACKAGE = /^\s*:"?([\w.-]+)"?\s*,\s*"([^"]+)"/;
const REPOSITORY = /\]\s*,\s*"([^"]+)"(?:\s*,\s*"([\da-f]{64})")?\s*\}/;
const OPTIONAL = /\boptional:\s*true/;
const NEED = /\{\s*:"?([\w.-]+)"?\s*,\s*(?:"([^"]*)"|nil)([^{}]*)\}/g;

export function readMixLock(saved: string): Listing {
  const text = withoutComments(saved, /#.*/);
  if (!/^\s*%\{/.test(text)) {
    throw notThisFormat('a Mix lockfile', 'map of packages');
  }
  const starts = [...text.matchAll(ENTRY_START)];
  const stray = findStrayTuple(text, starts);
  if (stray !== undefined) {
    throw syntaxError('in a Mix lockfile', text, stray, 'it should look like "name": {:hex, :name, "1.2.3"}');
  }
  const isWhole = text.split('{').length === text.split('}').length;
  return {
    entries: starts.map((start, at) =>
      readLockEntry(start, text.slice(start.index + start[0].length, starts[at + 1]?.index)),
    ),
    problems: isWhole ? [] : [cutOffProblem(text)],
  };
}

/** The offset of a tuple directly in the map that starts no entry, and so would be lost. */
function findStrayTuple(text: string, starts: readonly RegExpExecArray[]): number | undefined {
  const known = new Set(starts.map(({ index }) => text.indexOf('{', index)));
  let depth = 0;
  for (const { 0: brace, index } of text.matchAll(/[{}]/g)) {
    depth += brace === '{' ? 1 : -1;
    if (brace === '{' && depth === 2 && !known.has(index)) {
      return index;
    }
  }
  return undefined;
}

function readLockEntry(
  { 1: quote = '', 2: key = '', 3: kind, index }: RegExpExecArray,
  fields: string,
): Entry {
  const found = { span: spanAt(index + quote.length, key), keys: [`/${key}`, directKey('', key)] };
  if (kind !== 'hex') {
    return { ...found, name: key, version: null, source: 'remote' };
  }
  const [, name = key, version = null] = PACKAGE.exec(fields) ?? [];
  const [, registry, hash] = REPOSITORY.exec(fields) ?? [];
  return {
    ...found,
    name,
    version,
    alias: name === key ? undefined : key,
    source: 'registry',
    registry,
    hashes: hash ? [`sha256:${hash}`] : undefined,
    needs: [...fields.matchAll(NEED)].map(([, needed = '', range, options = '']): Need => ({
      key: `/${needed}`,
      name: needed,
      range,
      kind: OPTIONAL.test(options) ? 'optional' : undefined,
      mayBeUnlocked: OPTIONAL.test(options),
    })),
  };
}
