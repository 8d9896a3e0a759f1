import path from 'node:path';
import { LensError } from '../../base/errors';
import type { Span } from '../../base/span';
import { syntaxError } from '../../syntax/errors';
import type { Entry, Listing, ListingProblem } from '../dependency';
import { MAX_INCLUDED_FILES } from '../limits';
import { type Line, readLines, spanAt } from '../lines';
import { isolatedContext, PLAIN_TEXT, type ReadContext } from '../readContext';
import { includeProblem, tryParse } from '../relatedFiles';
import { EVALUATES, evaluatePath, expandGlob } from './includedGemfiles';

/** In a Gemfile, or in the gemspec that it loads. */
const GEM = /^((?:gem|\w+\.add_\w*dependency)[\s(]+["'])([\w.-]+)["']/;
/** One or more quoted clauses, such as `, "~> 1.2", ">= 1.2.3"`. */
const CLAUSES = /^(\s*,\s*\[?["'])([~<>=! ]*\d[\w.]*(?:["']\s*,\s*["'][~<>=! ]*\d[\w.]*){0,20})["']/;
const BLOCK_START = /^(?:if|unless|case|begin|def|while)\b|= ?(?:if|case) |(?:\bdo|\{)(?: ?\|[^|]*\|)?$/;
const CONDITION = /(?:^|\s)(?:if|unless|case)\b/;
const DEV_GROUP = /^(?:dev|development|test|ci|lint|docs?)$/;
/** A URL in quotes, or the Ruby code that gives one. */
const SOURCE = /^source\b[\s(]*["']?([^\s"')]+)/;
const SOURCE_OPTION = /[\s,:]source(?::|\s*=>)\s*["']?([^\s"',)]+)/;

type Scope = Partial<Pick<Entry, 'dev' | 'source' | 'registry' | 'mayBeUnlocked'>>;

/** A Gemfile is Ruby, which is not run: `gem` lines with a literal name are read, whatever their condition. */
export function readGemfile(text: string, context = isolatedContext('Gemfile')): Listing {
  const reader = new GemfileReader(context);
  reader.read(text, context.file, {});
  return { entries: reader.entries, problems: reader.problems };
}

class GemfileReader {
  readonly entries: Entry[] = [];
  readonly problems: ListingProblem[] = [];
  private readonly seen: Set<string>;

  constructor(private readonly context: ReadContext) {
    this.seen = new Set([context.file]);
  }

  /** @param includedAt The line of the Gemfile that leads to this file, on which its gems are placed. */
  read(text: string, file: string, outer: Scope, includedAt?: Span): void {
    const scopes: Scope[] = [];
    const variables = new Map<string, string | undefined>();
    let glob: string | undefined;
    for (const line of readStatements(text)) {
      const scope = scopes.at(-1) ?? outer;
      const [, variable, value = ''] = /^(\w+) *=(.*)/.exec(line.text) ?? [];
      const [, pattern] = /\bDir(?:\.glob|\[)(.*)/.exec(line.text) ?? [];
      const [, included] = EVALUATES.exec(line.text) ?? [];
      glob = pattern ? evaluatePath(pattern, file) : glob;
      if (variable) {
        variables.set(variable, evaluatePath(value, file));
      }
      if (/^<(?:<{6}|[!a-z])/i.test(line.text)) {
        throw syntaxError('in a Gemfile', text, line.start, 'it is not Ruby');
      } else if (GEM.test(line.text)) {
        const { span, requirement, ...gem } = readGem(line, scope);
        const placed = requirement && includedAt ? { ...requirement, file } : requirement;
        this.entries.push({ ...gem, span: includedAt ?? span, requirement: placed });
      } else if (line.text === 'gemspec') {
        const gemspecs = path.join(path.dirname(file), '*.gemspec');
        this.include(gemspecs, line, scope, includedAt ?? spanAt(line.start, line.text));
      } else if (included) {
        const target = evaluatePath(included, file) ?? variables.get(/\w+/.exec(included)?.[0] ?? '') ?? glob;
        this.include(target, line, scope, includedAt ?? spanAt(line.start, line.text));
      } else if (/^(?:end\b|\})/.test(line.text)) {
        scopes.pop();
      } else if (BLOCK_START.test(line.text) && !/\bend$/.test(line.text)) {
        scopes.push({ ...scope, ...readScope(line.text) });
      }
    }
  }

  private include(target: string | undefined, { text }: Line, scope: Scope, span: Span): void {
    // A file for one developer's own gems is usually read only if it exists.
    const isOptional = scope.mayBeUnlocked === true || CONDITION.test(text);
    const inner =
      CONDITION.test(text) && !/\bFile\.\w+\?/.test(text) ? { ...scope, mayBeUnlocked: true } : scope;
    if (target === undefined && !isOptional) {
      this.problems.push(
        includeProblem('another file', new LensError('bad-input', 'Its path is computed.'), span),
      );
    }
    for (const file of target
      ? expandGlob(target, this.context).filter((each) => !this.seen.has(each))
      : []) {
      if (this.seen.add(file).size > MAX_INCLUDED_FILES) {
        throw new LensError('limit', `It includes more than the limit of ${MAX_INCLUDED_FILES} files.`);
      }
      const read = tryParse(this.context, file, PLAIN_TEXT);
      if (typeof read === 'string') {
        this.read(read, file, inner, span);
      } else if (!isOptional || (read && this.context.canRead(file))) {
        this.problems.push(includeProblem(path.basename(file), read, span));
      }
    }
  }
}

/** The sources that have no block, and so serve every other gem. */
export function readGlobalSources(text: string): string[] {
  return [...readStatements(text)].flatMap((line) =>
    /\bdo\b|[^#]\{/.test(line.text) ? [] : (SOURCE.exec(line.text)?.[1] ?? []),
  );
}

/** A line that ends with a comma goes on in the next, and a line with several gems is split. Offsets hold. */
function readStatements(text: string): Iterable<Line> {
  const blank = (part: string): string => ' '.repeat(part.length);
  return readLines(
    text
      .replace(/^=begin\b[^]*?(?:^=end\b|(?![^]))|^__END__\b[^]*|(?<!\S)#.*/gm, blank)
      .replace(/,\s+/g, (part) => `,${blank(part.slice(1))}`)
      .replace(/\{ (gem\b[^{}\n]*) \}/g, '{\n$1\n}')
      .replace(/;(?= *gem\b)/g, '\n'),
  );
}

function readGem({ text, start }: Line, scope: Scope): Entry {
  const [head = '', opening = '', name = ''] = GEM.exec(text) ?? [];
  const options = text.slice(head.length);
  const [, before = '', value] = CLAUSES.exec(options) ?? [];
  const groups = /(?:\bgroups?:|:groups?\s*=>)\s*(%[iw]\([^)]*|(?:%[iw])?\[[^\]]*|[^,\s]+)/.exec(
    options,
  )?.[1];
  const location = /[\s,:](path|git|github|gist|bitbucket)(?::|\s*=>)/.exec(options)?.[1];
  return {
    name,
    version: /^=?\s*(\d[\w.]*)$/.exec(value ?? '')?.[1] ?? null,
    span: spanAt(start + opening.length, name),
    source: location ? gemSource(location) : (scope.source ?? 'registry'),
    registry: SOURCE_OPTION.exec(options)?.[1] ?? scope.registry,
    requirement: value ? { value, ...spanAt(start + head.length + before.length, value) } : undefined,
    dev: groups ? areDevGroups(groups) : opening.includes('development') || (scope.dev ?? false),
    // Bundler leaves out itself, and a gem for platforms that the lockfile does not have.
    mayBeUnlocked:
      scope.mayBeUnlocked ??
      (name === 'bundler' || CONDITION.test(options) || /\bplatforms?\b/.test(options)),
    keys: [name],
  };
}

function readScope(line: string): Scope {
  if (CONDITION.test(line) || /^platforms?\b/.test(line)) {
    return { mayBeUnlocked: true };
  }
  const [, word = '', rest = ''] = /^(\w+)\b(.*)(?:\bdo|\{)$/.exec(line) ?? [];
  if (word === 'source') {
    return { registry: SOURCE.exec(line)?.[1] };
  }
  if (word === 'group') {
    return { dev: areDevGroups(rest.replace(/:?optional\b.*/, '')) };
  }
  return ['path', 'git', 'github'].includes(word) ? { source: gemSource(word) } : {};
}

function gemSource(location: string): Entry['source'] {
  return location === 'path' ? 'workspace' : 'remote';
}

function areDevGroups(list: string): boolean {
  return (
    list
      .replace(/^%[iw]/, '')
      .match(/\w+/g)
      ?.every((group) => DEV_GROUP.test(group)) ?? false
  );
}
