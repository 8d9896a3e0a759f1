import { indexBy } from '../../base/lists';
import type { Requirement } from '../../model/graph';
import { syntaxError } from '../../syntax/errors';
import { readLines, spanAt } from '../lines';

const INDIRECT = /[ \t]*\/\/[ \t]*indirect\b/y;

export type Word = Requirement;

interface Directive {
  readonly verb: string;
  readonly start: number;
  readonly words: readonly Word[];
  readonly isIndirect: boolean;
}

export interface RequiredModule {
  readonly name: Word;
  readonly version: Word;
  readonly isIndirect: boolean;
}

/** A module at a version, or a folder, which has none. */
export interface Replacement {
  readonly name: Word;
  readonly version: Word | undefined;
  /** The file that has the directive. */
  readonly file: string;
}

/** A `go.mod` or a `go.work`, which share one syntax. */
export interface GoFile {
  readonly module: Word | undefined;
  readonly language: Word | undefined;
  readonly toolchain: Word | undefined;
  readonly required: readonly RequiredModule[];
  /** By `path version`, or by the path alone for all versions. */
  readonly replacements: ReadonlyMap<string, Replacement>;
  /** The folders of a workspace's modules. */
  readonly used: readonly string[];
}

export function parseGoFile(text: string, file: string): GoFile {
  const byVerb = indexBy(readDirectives(text), ({ verb }) => [verb]);
  const all = (verb: string): Directive[] => byVerb.get(verb) ?? [];
  const required = all('require').map(({ start, words: [name, version], isIndirect }) => {
    if (!name || !version) {
      throw syntaxError('in a Go module file', text, start, 'a module path and a version should follow');
    }
    return { name, version, isIndirect };
  });
  const replacements = all('replace').map(({ start, words }): [string, Replacement] => {
    const arrow = words.findIndex(({ value }) => value === '=>');
    const [name, version] = words.slice(arrow + 1);
    if (arrow < 1 || !name) {
      throw syntaxError('in a Go module file', text, start, 'it should look like "replace old => new"');
    }
    const replaced = words.slice(0, arrow).map(({ value }) => value);
    return [replaced.join(' '), { name, version, file }];
  });
  return {
    module: all('module')[0]?.words[0],
    language: all('go')[0]?.words[0],
    toolchain: all('toolchain')[0]?.words[0],
    required,
    replacements: new Map(replacements),
    used: all('use').flatMap(({ words }) => words[0]?.value ?? []),
  };
}

function readDirectives(text: string): Directive[] {
  const directives: Directive[] = [];
  let block: Word | undefined;
  for (const { text: line, start } of readLines(text, /\/\//)) {
    const words = [...line.matchAll(/[()]|(?<=^"|\s")[^"]+(?=")|[^\s"`()]+/g)].map(({ 0: value, index }) => ({
      value,
      ...spanAt(start + index, value),
    }));
    const [first, ...rest] = words;
    INDIRECT.lastIndex = start + line.length;
    const isIndirect = INDIRECT.test(text);
    if (!(block ? /^[\w).[/]/ : /^[a-z]+$/).test(first?.value ?? '')) {
      throw syntaxError(
        'in a Go module file',
        text,
        start,
        'it should start with a directive or a module path',
      );
    }
    if (first?.value === ')') {
      block = undefined;
    } else if (block) {
      directives.push({ verb: block.value, start, words, isIndirect });
    } else if (rest[0]?.value === '(') {
      block = rest[1]?.value === ')' ? undefined : first;
    } else {
      directives.push({ verb: first?.value ?? '', start, words: rest, isIndirect });
    }
  }
  if (block) {
    throw syntaxError('in a Go module file', text, block.start, 'its block is never closed');
  }
  return directives;
}
