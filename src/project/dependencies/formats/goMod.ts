import { indexBy } from '../../../core/lists';
import { syntaxError } from '../../syntax/errors';
import { type Entry, type Listing, notThisFormat, type Requirement } from '../dependency';
import { linesOf, spanAt } from '../lines';

type Word = Requirement;

interface Directive {
  readonly verb: string;
  readonly start: number;
  readonly words: readonly Word[];
}

export function readGoMod(text: string): Listing {
  const byVerb = indexBy(directivesOf(text), ({ verb }) => [verb]);
  if (!byVerb.has('module') && !byVerb.has('require')) {
    throw notThisFormat('a Go module file', '"module" line');
  }
  const replacements = new Map(
    (byVerb.get('replace') ?? []).map(({ words }) => {
      const arrow = words.findIndex(({ value }) => value === '=>');
      return [joined(words.slice(0, arrow)), words.slice(arrow + 1)];
    }),
  );
  const required = (byVerb.get('require') ?? []).flatMap(({ start, words }): Entry[] => {
    const [name, version] = words;
    if (!name || !version) {
      throw syntaxError('in a Go module file', text, start, 'a module path and a version should follow');
    }
    const [newName, newVersion] = replacements.get(joined(words)) ?? replacements.get(name.value) ?? words;
    return newName && newVersion
      ? [entryOf(newName.value, newName, newVersion)]
      : [{ name: name.value, version: null, span: spanAt(name.start, name.value), source: 'workspace' }];
  });
  return {
    entries: [...required, ...standardLibrary(byVerb.get('toolchain')?.[0] ?? byVerb.get('go')?.[0])],
  };
}

function joined(words: readonly Word[]): string {
  return words.map(({ value }) => value).join(' ');
}

function entryOf(name: string, { start, end }: Word, requirement: Word): Entry {
  const version = /^v?\d+\.\d+\.\d/.test(requirement.value) ? requirement.value : null;
  return { name, version, span: { start, end }, source: 'registry', requirement };
}

/** Scanners and OSV call it `stdlib`. `go 1.21` names a language version, and leaves the library's open. */
function standardLibrary(directive: Directive | undefined): Entry[] {
  const [word] = directive?.words ?? [];
  const value = word?.value.replace(/^go/, '') ?? '';
  return word && /^\d/.test(value)
    ? [entryOf('stdlib', word, { value, ...spanAt(word.end - value.length, value) })]
    : [];
}

function directivesOf(text: string): Directive[] {
  const directives: Directive[] = [];
  let block: Word | undefined;
  for (const { text: line, start } of linesOf(text, /\/\//)) {
    const words = [...line.matchAll(/[()]|[^\s"`()]+/g)].map(({ 0: value, index }) => ({
      value,
      ...spanAt(start + index, value),
    }));
    const [first, ...rest] = words;
    if (!(block ? /^[\w).[]/ : /^[a-z]+$/).test(first?.value ?? '')) {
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
      directives.push({ verb: block.value, start, words });
    } else if (rest[0]?.value === '(') {
      block = rest[1]?.value === ')' ? undefined : first;
    } else {
      directives.push({ verb: first?.value ?? '', start, words: rest });
    }
  }
  if (block) {
    throw syntaxError('in a Go module file', text, block.start, 'its block is never closed');
  }
  return directives;
}
