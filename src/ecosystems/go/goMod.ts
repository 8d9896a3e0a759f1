import { indexBy } from '../../base/lists';
import { syntaxError } from '../../syntax/errors';
import type { ReadContext } from '../readContext';
import { type Entry, type Listing, notThisFormat } from '../dependency';
import { readLines, spanAt } from '../lines';
import type { Requirement } from '../../model/graph';

const INDIRECT = /[ \t]*\/\/[ \t]*indirect\b/y;

type Word = Requirement;

interface Directive {
  readonly verb: string;
  readonly start: number;
  readonly words: readonly Word[];
  readonly isIndirect: boolean;
}

export function readGoMod(text: string, context: ReadContext): Listing {
  const byVerb = indexBy(readDirectives(text), ({ verb }) => [verb]);
  if (!byVerb.has('module') && !byVerb.has('require')) {
    throw notThisFormat('a Go module file', '"module" line');
  }
  const replacements = new Map(
    (byVerb.get('replace') ?? []).map(({ words }) => {
      const arrow = words.findIndex(({ value }) => value === '=>');
      return [joined(words.slice(0, arrow)), words.slice(arrow + 1)];
    }),
  );
  const required = (byVerb.get('require') ?? []).flatMap(({ start, words, isIndirect }): Entry[] => {
    const [name, version] = words;
    if (!name || !version) {
      throw syntaxError('in a Go module file', text, start, 'a module path and a version should follow');
    }
    const [newName, newVersion] = replacements.get(joined(words)) ?? replacements.get(name.value) ?? words;
    return newName && newVersion
      ? [{ ...moduleEntry(newName.value, newName, newVersion), direct: !isIndirect }]
      : [{ name: name.value, version: null, span: spanAt(name.start, name.value), source: 'workspace' }];
  });
  const [language] = byVerb.get('go')?.[0]?.words ?? [];
  const [toolchain] = byVerb.get('toolchain')?.[0]?.words ?? [];
  // From Go 1.17 on, this file lists every module that the build needs.
  const isPartial = language !== undefined && /^1\.(\d|1[0-6])(?!\d)/.test(language.value);
  const listed = new Set(required.map(({ name, version }) => `${name} ${version}`));
  const sum = isPartial ? context.read('go.sum') : undefined;
  const summed = (isPartial ? modulesInSum(sum ?? '', language) : []).filter(
    ({ name, version }) => !listed.has(`${name} ${version}`),
  );
  return {
    entries: [...required, ...summed, ...standardLibrary(toolchain, language)],
    listsAll: !isPartial || sum !== undefined,
    projectName: byVerb.get('module')?.[0]?.words[0]?.value,
  };
}

/** Those whose code was downloaded. They are placed on the `go` line. */
function modulesInSum(sum: string, { start, end }: Word): Entry[] {
  return [...sum.matchAll(/^(\S+) (v[^\s/]+) /gm)].map(([, name = '', version = '']) => {
    return { name, version, span: { start, end }, source: 'registry', direct: false };
  });
}

function joined(words: readonly Word[]): string {
  return words.map(({ value }) => value).join(' ');
}

function moduleEntry(name: string, { start, end }: Word, requirement: Word): Entry {
  const version = /^v?\d+\.\d+\.\d/.test(requirement.value) ? requirement.value : null;
  return { name, version, span: { start, end }, source: 'registry', requirement };
}

/**
 * Scanners and OSV call it `stdlib`. Only `toolchain` names its version. The `go` line is a minimum, and
 * serves only as the place for a scanner's findings.
 */
function standardLibrary(toolchain: Word | undefined, language: Word | undefined): Entry[] {
  const release = /^go(\d[\d.]*)/.exec(toolchain?.value ?? '')?.[1];
  if (toolchain && release) {
    return [
      moduleEntry('stdlib', toolchain, { value: release, ...spanAt(toolchain.start + 'go'.length, release) }),
    ];
  }
  return language
    ? [{ ...moduleEntry('stdlib', language, language), version: null, isDeclarationOnly: true }]
    : [];
}

function readDirectives(text: string): Directive[] {
  const directives: Directive[] = [];
  let block: Word | undefined;
  for (const { text: line, start } of readLines(text, /\/\//)) {
    const words = [...line.matchAll(/[()]|[^\s"`()]+/g)].map(({ 0: value, index }) => ({
      value,
      ...spanAt(start + index, value),
    }));
    const [first, ...rest] = words;
    INDIRECT.lastIndex = start + line.length;
    const isIndirect = INDIRECT.test(text);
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
