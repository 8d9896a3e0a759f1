import path from 'node:path';
import { LensError } from '../../../../core/errors';
import type { Span } from '../../../../core/span';
import { syntaxError } from '../../../syntax/errors';
import { PLAIN_TEXT, type ReadContext, type SharedParser } from '../../context';
import type { Entry, Listing, ListingProblem } from '../../dependency';
import { compareVersions } from '../../versions';
import { exactVersion } from '../intervals';
import { checkDependencyCount, MAX_INCLUDED_FILES } from '../limits';
import { cycleProblem, includeProblem, tryParse } from '../relatedFiles';
import { type Catalog, CATALOG } from './catalog';
import { isDevelopment } from './configurations';
import { forcedIn } from './forced';
import { entryOf, isCoordinates, type Library } from './library';
import { type Declared, Notations } from './notations';
import { Scope, valueOf } from './scope';
import { MAIN_SCRIPT, type BuildFiles, buildFilesOf } from './buildFiles';
import {
  argumentsOf,
  blockOf,
  namedArguments,
  parseScript,
  type Phrase,
  SCRIPT,
  withoutCondition,
  wordOf,
} from './syntax';

/** These blocks give a version to the dependencies that name none. The first is that of Spring's plugin. */
const VERSION_BLOCKS = ['dependencyManagement', 'constraints'];
/** These blocks set rules, and add no dependency. */
const RULE_BLOCKS =
  /^(components|modules|attributesSchema|artifactTypes|registerTransform|configurations(\.\w+)*|resolutionStrategy)$/;
const NO_CONFIGURATION =
  /^(if|else|for|while|when|switch|case|try|catch|finally|return|throw|assert|print|println|def|val|var|fun|with|include|exclude|apply)$/;

export function readBuildScript(text: string, context: ReadContext): Listing {
  const notCode = /^<{7} /m.exec(text) ?? /^\s*</.exec(text);
  if (notCode) {
    throw syntaxError('in a Gradle script', text, notCode.index, 'it starts with "<"');
  }
  const buildFiles = buildFilesOf(context);
  const { entries, problems, isAppliedAbove } = new ScriptReader(context, buildFiles, parseScript(text));
  const isMain = MAIN_SCRIPT.test(path.basename(context.file));
  if (!isMain && (isAppliedAbove || entries.length === 0)) {
    return { entries: [], isUnrelated: true };
  }
  // A lockfile has the packages that could not be told from the script.
  return buildFiles.hasLockfile
    ? { entries: entries.filter(({ name }) => isCoordinates(name)) }
    : { entries, problems, needsLockfile: true };
}

/** Where a statement is. */
interface Place {
  readonly file: string;
  /** The names of the blocks around it, outermost first. */
  readonly blocks: readonly string[];
  /** The Kotlin objects around it. */
  readonly owners: readonly string[];
  /** Only its variables count: it belongs to another project. */
  readonly isOuter: boolean;
  /** The folder of its project. */
  readonly folder: string;
  /** The `apply from` of the script being read that leads to it. */
  readonly appliedAt?: Span;
  /** Its file, and those that lead to it. */
  readonly chain: readonly string[];
}

/** Goes through a script in order, as a variable may be set more than once. */
class ScriptReader {
  readonly problems: ListingProblem[] = [];
  /** Another script applies this one, and so lists its dependencies. */
  readonly isAppliedAbove: boolean;
  private readonly scope: Scope;
  private readonly notations: Notations;
  private readonly applied = new Set<string>();
  private readonly declared: (Library & { span: Span; dev: boolean; key: string })[] = [];
  private readonly managed = new Map<string, Library['version']>();
  /** These two are by `ruleKey`. */
  private readonly constrained = new Map<string, Library['version']>();
  private readonly forced = new Map<string, Library['version']>();

  constructor(
    private readonly context: ReadContext,
    private readonly buildFiles: BuildFiles,
    statements: readonly Phrase[],
  ) {
    this.scope = new Scope(context.file, (name) => this.notations.catalogVersion(name));
    this.notations = new Notations(this.scope, (name) => this.catalog(name));
    for (const file of buildFiles.properties) {
      this.scope.addProperties(this.related(file, PLAIN_TEXT) ?? '', file);
    }
    for (const file of buildFiles.scripts) {
      this.walk(this.related(file, SCRIPT) ?? [], topOf(file, true));
    }
    this.isAppliedAbove = this.applied.has(context.file);
    this.applied.clear();
    this.walk(statements, topOf(context.file, false));
  }

  get entries(): Entry[] {
    return this.declared.map(({ name, version = this.managed.get(name), span, dev, key }) => {
      const used = this.forced.get(key) ?? higherOf(version, this.constrained.get(key));
      return { ...entryOf({ name, version: used }, span, this.context.file), dev };
    });
  }

  private walk(statements: readonly Phrase[], place: Place): void {
    for (const statement of statements.map(withoutCondition)) {
      const [first, second] = statement;
      const word = wordOf(first);
      const isAssignment = this.scope.assign(statement, place.file, place.owners);
      if (word === 'apply') {
        this.apply(statement, place);
      }
      const isInDependencies = place.blocks.includes('dependencies') || word === 'dependencies.add';
      const hasRules = !place.isOuter || place.blocks.some((name) => /^(all|sub)projects$/.test(name));
      if (hasRules && word.startsWith('configurations')) {
        this.force(statement, place);
      }
      const isDeclaring =
        isInDependencies && !isAssignment && (setsVersions(place) ? hasRules : !place.isOuter);
      if (RULE_BLOCKS.test(word) || (isDeclaring && this.declare(statement, place))) {
        continue;
      }
      const objectAt = statement.findIndex((node) => wordOf(node) === 'object');
      const owners = objectAt < 0 ? place.owners : [...place.owners, wordOf(statement[objectAt + 1])];
      // As in `commonTest.dependencies { }` and `val commonTest by getting { }`.
      const blocks = [...place.blocks, ...(word === 'val' ? wordOf(second) : word).split('.')];
      for (const node of statement) {
        if (node.kind === '{') {
          this.walk(node.items, { ...place, blocks, owners });
        }
      }
    }
  }

  /** Returns whether the statement adds to a configuration. */
  private declare(statement: Phrase, place: Place): boolean {
    const { file, blocks, appliedAt } = place;
    const [first] = statement;
    const items = argumentsOf(statement);
    const isAdd = /^(dependencies\.)?add$/.test(wordOf(first));
    const named = isAdd ? items[0]?.[0] : first;
    const configuration = named?.kind === 'word' || named?.kind === 'string' ? named.text : '';
    const isCall = items.length > 0 || statement.at(-1)?.kind === '(';
    if (!isCall || !/^[^.]+$/.test(configuration) || NO_CONFIGURATION.test(configuration)) {
      return false;
    }
    const dev = [configuration, ...blocks].some(isDevelopment);
    // A call with no arguments is a function of the build's own, which adds dependencies.
    const found: Declared[] =
      items.length > 0
        ? this.notations.read(items.slice(isAdd ? 1 : 0), blockOf(statement), file)
        : [{ name: `${configuration}()`, phrase: statement }];
    checkDependencyCount(this.declared.length + this.managed.size + found.length);
    for (const { name, version, phrase } of found) {
      const key = ruleKey(place, name);
      if (!setsVersions(place)) {
        this.declared.push({ name, version, span: appliedAt ?? spanOf(phrase), dev, key });
      } else if (!dev) {
        this.managed.set(name, version);
        if (blocks.includes('constraints')) {
          this.constrained.set(key, version);
        }
      }
    }
    return true;
  }

  private force(statement: Phrase, place: Place): void {
    for (const { name, version } of this.notations.read(forcedIn(statement), [], place.file)) {
      checkDependencyCount(this.forced.set(ruleKey(place, name), version).size);
    }
  }

  /** Follows `apply from: "other.gradle"`. */
  private apply(statement: Phrase, place: Place): void {
    const from = namedArguments(argumentsOf(statement)).get('from');
    if (!from) {
      return;
    }
    const isFileCall = /(^|\.)file$/.test(wordOf(from[0]));
    const { text: written } = this.scope.variables.expand(
      valueOf((isFileCall && argumentsOf(from)[0]) || from, place.file),
    );
    const [prefix = ''] = /^\$\{?[\w.]*(?:Dir|Dir\.\w+)\}?\/?/.exec(written) ?? [];
    const isFromRoot = /root/.test(prefix) || (isFileCall && wordOf(from[0]).startsWith('rootProject'));
    const file = path.resolve(isFromRoot ? this.buildFiles.root : place.folder, written.slice(prefix.length));
    const appliedAt = place.appliedAt ?? spanOf(from);
    if (place.chain.includes(file) && !place.isOuter) {
      this.problems.push(cycleProblem(written, appliedAt));
      return;
    }
    if (this.applied.has(file)) {
      return;
    }
    const script =
      this.applied.add(file).size > MAX_INCLUDED_FILES ? undefined : tryParse(this.context, file, SCRIPT);
    if (script && !(script instanceof LensError)) {
      this.walk(script, { ...place, file, appliedAt, chain: [...place.chain, file] });
    } else if (!place.isOuter) {
      this.problems.push(includeProblem(written, script, appliedAt));
    }
  }

  private catalog(name: string): Catalog | undefined {
    const file = this.buildFiles.catalogs.get(name);
    return file === undefined ? undefined : this.related(file, CATALOG);
  }

  /** If such a file can't be read, what needs its values is listed as unchecked. */
  private related<Parsed>(file: string, parser: SharedParser<Parsed>): Parsed | undefined {
    const parsed = tryParse(this.context, file, parser);
    return parsed instanceof LensError ? undefined : parsed;
  }
}

function setsVersions({ blocks }: Place): boolean {
  return blocks.some((name) => VERSION_BLOCKS.includes(name));
}

/** A rule for the build's own plugins, or for other projects, does not change this project's versions. */
function ruleKey({ blocks, isOuter }: Place, name: string): string {
  const apart = isOuter ? /^buildscript$/ : /^(buildscript|subprojects|project|configure)$/;
  return [...blocks.filter((block) => apart.test(block)), name].join(' ');
}

/** Gradle resolves a conflict to the higher version. */
function higherOf(declared: Library['version'], constraint: Library['version']): Library['version'] {
  const [own, other] = [declared, constraint].map((version) => version && exactVersion(version.text));
  return own && other && compareVersions('Maven', other, own) > 0 ? constraint : declared;
}

function topOf(file: string, isOuter: boolean): Place {
  return { file, folder: path.dirname(file), blocks: [], owners: [], chain: [file], isOuter };
}

function spanOf(phrase: Phrase): Span {
  return { start: phrase[0]?.start ?? 0, end: phrase.at(-1)?.end ?? 0 };
}
