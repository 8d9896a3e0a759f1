import path from 'node:path';
import { LensError } from '../../../base/errors';
import type { Span } from '../../../base/span';
import { syntaxError } from '../../../syntax/errors';
import { PLAIN_TEXT, type ReadContext, type SharedParser } from '../../readContext';
import type { Entry, Listing, ListingProblem } from '../../dependency';
import { spanAt } from '../../lines';
import { checkDependencyCount, MAX_INCLUDED_FILES } from '../../limits';
import { cycleProblem, includeProblem, tryParse } from '../../relatedFiles';
import { type Catalog, CATALOG } from './catalog';
import { isDevelopment } from './configurations';
import { forcedIn, rulesIn } from './forced';
import { libraryEntry, isCoordinates, type Library } from './library';
import { type Declared, Notations } from './notations';
import { isRootOfLockedProjects } from './rootProject';
import { Scope, evaluatePhrase } from './scope';
import { SETTINGS } from './settings';
import { MAIN_SCRIPT, type BuildFiles, findBuildFiles, kotlinSources } from './buildFiles';
import {
  phraseArguments,
  phraseBlock,
  namedArguments,
  parseScript,
  type Phrase,
  SCRIPT,
  withoutCondition,
  nodeWord,
} from './syntax';
import { type Level, GradleVersions } from './versions';

/** These blocks give a version to the dependencies that name none. The first is that of Spring's plugin. */
const VERSION_BLOCKS = ['dependencyManagement', 'constraints'];
/** These blocks set rules, and add no dependency. */
const RULE_BLOCKS =
  /^(components|modules|attributesSchema|artifactTypes|registerTransform|configurations(\.\w+)*|resolutionStrategy)$/;
/** What these blocks declare is for other projects, which have their own lockfiles. */
const OTHER_PROJECTS = /^(allprojects|subprojects|project|configure)$/;
/** What comes before the method in `dependencies.add(…)` and `project.dependencies.implementation(…)`. */
const HANDLER =
  /^(?:.*\.)?dependencies\.(?=add$|\w*(?:[iI]mplementation|[aA]pi|Only|[cC]ompile|[rR]untime|Processor)$|classpath$)/;
const NO_CONFIGURATION =
  /^(if|else|for|while|when|switch|case|try|catch|finally|return|throw|assert|print|println|def|val|var|fun|with|include|exclude|apply)$/;

export function readBuildScript(text: string, context: ReadContext): Listing {
  const notCode = /^<{7} /m.exec(text) ?? /^\s*</.exec(text);
  if (notCode) {
    throw syntaxError('in a Gradle script', text, notCode.index, 'it starts with "<"');
  }
  const buildFiles = findBuildFiles(context);
  const { entries, problems, isAppliedAbove } = new ScriptReader(context, buildFiles, text);
  const isMain = MAIN_SCRIPT.test(path.basename(context.file));
  if (!isMain && (isAppliedAbove || entries.length === 0)) {
    return { entries: [], isUnrelated: true };
  }
  // A lockfile has the packages that could not be told from the script.
  return buildFiles.hasLockfile
    ? { entries: entries.filter(({ name }) => isCoordinates(name)) }
    : { entries, problems, isProgram: isMain && !isRootOfLockedProjects(text, context) };
}

/** Where a statement is. */
interface Place extends Level {
  readonly file: string;
  /** The Kotlin objects around it. */
  readonly owners: readonly string[];
  /** It is in an `if` or an `else`. */
  readonly isConditional?: boolean;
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
  private readonly declared: (Library & { span: Span; dev: boolean; place: Place })[] = [];
  private readonly versions = new GradleVersions();

  constructor(
    private readonly context: ReadContext,
    private readonly buildFiles: BuildFiles,
    text: string,
  ) {
    this.scope = new Scope(context.file, (name) => this.notations.catalogVersion(name));
    this.notations = new Notations(this.scope, (name) => this.catalog(name));
    for (const file of buildFiles.properties) {
      this.scope.addProperties(this.related(file, PLAIN_TEXT) ?? '', file);
    }
    for (const file of buildFiles.scripts) {
      this.walk(this.related(file, SCRIPT) ?? [], topLevelPlace(file, true));
    }
    this.isAppliedAbove = this.applied.has(context.file);
    this.applied.clear();
    this.walk(parseScript(text), topLevelPlace(context.file, false));
    this.addPluginClasses(text);
  }

  get entries(): Entry[] {
    return this.declared.map(({ span, dev, place, ...library }) => {
      const used = { ...library, version: this.versions.of(library, place) };
      const lockedIn = this.lockedIn(place);
      return {
        ...libraryEntry(used, span, this.context.file),
        dev,
        lockedIn,
        mayBeUnlocked: lockedIn !== undefined,
      };
    });
  }

  private lockedIn({ blocks, file }: Place): Entry['lockedIn'] {
    if (blocks.includes('buildscript')) {
      return { below: path.dirname(this.context.file), formats: ['buildscript-gradle.lockfile'] };
    }
    const isPlugin = file.endsWith('.kt') || !MAIN_SCRIPT.test(path.basename(this.context.file));
    return isPlugin || blocks.some((name) => OTHER_PROJECTS.test(name))
      ? { below: this.buildFiles.outerRoot, formats: ['gradle.lockfile'] }
      : undefined;
  }

  /** What the convention plugins of a `kotlin-dsl` project add to other projects is placed on that word. */
  private addPluginClasses(text: string): void {
    const start = text.indexOf('kotlin-dsl');
    const sources = start < 0 ? [] : kotlinSources(this.context, path.dirname(this.context.file));
    // The first pass finds the constants, which any of the files may have.
    for (const isOuter of [true, false]) {
      for (const file of sources) {
        this.walk(this.related(file, SCRIPT) ?? [], {
          ...topLevelPlace(file, isOuter),
          appliedAt: spanAt(start, 'kotlin-dsl'),
        });
      }
    }
  }

  private walk(statements: readonly Phrase[], place: Place): void {
    for (const written of statements) {
      const statement = withoutCondition(written);
      const isConditional = place.isConditional === true || statement.length < written.length;
      const word = nodeWord(statement[0]);
      const isAssignment = this.scope.assign(statement, place.file, place.owners, isConditional);
      if (word === 'apply') {
        this.apply(statement, place);
      }
      const isInDependencies = place.blocks.includes('dependencies') || HANDLER.test(word);
      const hasRules = !place.isOuter || place.blocks.some((name) => /^(all|sub)projects$/.test(name));
      if (hasRules && /^(\w+\.)?configurations\b/.test(word)) {
        this.force(statement, place);
      }
      const isDeclaring =
        isInDependencies && !isAssignment && (setsVersions(place) ? hasRules : !place.isOuter);
      if (RULE_BLOCKS.test(word) || (isDeclaring && this.declare(statement, place))) {
        continue;
      }
      const objectAt = statement.findIndex((node) => nodeWord(node) === 'object');
      const owners = objectAt < 0 ? place.owners : [...place.owners, nodeWord(statement[objectAt + 1])];
      const blocks = [...place.blocks, ...blockNames(statement)];
      // A closure can be an argument too, as in `configure(subprojects, { … })`.
      for (const node of statement.flatMap((each) => (each.kind === '(' ? each.items.flat() : each))) {
        if (node.kind === '{') {
          this.walk(node.items, { ...place, blocks, owners, isConditional });
        }
      }
    }
  }

  /** Returns whether the statement adds to a configuration. */
  private declare(statement: Phrase, place: Place): boolean {
    const { file, blocks, appliedAt } = place;
    const [first] = statement;
    const items = phraseArguments(statement);
    const isAdd = nodeWord(first).replace(HANDLER, '') === 'add';
    const named = isAdd ? items[0]?.[0] : first;
    const configuration =
      named?.kind === 'word' || named?.kind === 'string' ? named.text.replace(HANDLER, '') : '';
    const isCall = items.length > 0 || statement.at(-1)?.kind === '(';
    if (!isCall || !/^[^.]+$/.test(configuration) || NO_CONFIGURATION.test(configuration)) {
      return false;
    }
    const dev = [configuration, ...blocks].some(isDevelopment);
    // A call with no arguments is a function of the build's own, which adds dependencies.
    const found: Declared[] =
      items.length > 0
        ? this.notations.read(items.slice(isAdd ? 1 : 0), phraseBlock(statement), file)
        : [{ name: `${configuration}()`, phrase: statement }];
    checkDependencyCount(this.declared.length + found.length);
    // A plugin's class also calls functions that add no dependency.
    for (const { name, version, phrase } of found.filter(
      (each) => !file.endsWith('.kt') || isCoordinates(each.name),
    )) {
      if (!setsVersions(place)) {
        this.declared.push({ name, version, span: appliedAt ?? phraseSpan(phrase), dev, place });
      } else if (!dev) {
        this.versions.manage({ name, version }, place);
      }
    }
    return true;
  }

  private force(statement: Phrase, place: Place): void {
    for (const library of this.notations.read(forcedIn(statement), [], place.file)) {
      this.versions.force(library, place);
    }
    for (const { subject, version } of rulesIn(statement)) {
      this.versions.addRule(
        subject,
        version && this.scope.variables.expand(evaluatePhrase(version, place.file)),
        place,
      );
    }
  }

  /** Follows `apply from: "other.gradle"`. */
  private apply(statement: Phrase, place: Place): void {
    const from = namedArguments(phraseArguments(statement)).get('from');
    if (!from) {
      return;
    }
    const isFileCall = /(^|\.)file$/.test(nodeWord(from[0]));
    const { text: written } = this.scope.variables.expand(
      evaluatePhrase((isFileCall && phraseArguments(from)[0]) || from, place.file),
    );
    const [prefix = ''] = /^\$\{?[\w.]*(?:Dir|Dir\.\w+)\}?\/?/.exec(written) ?? [];
    const isFromRoot = /root/.test(prefix) || (isFileCall && nodeWord(from[0]).startsWith('rootProject'));
    const file = path.resolve(isFromRoot ? this.buildFiles.root : place.folder, written.slice(prefix.length));
    const appliedAt = place.appliedAt ?? phraseSpan(from);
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
    const { settings, catalogs, root } = this.buildFiles;
    const declared = settings === undefined ? undefined : this.related(settings, SETTINGS)?.get(name);
    const files = [declared?.from && path.resolve(root, declared.from), catalogs.get(name)];
    return files.map((file) => (file ? this.related(file, CATALOG) : undefined)).find(Boolean) ?? declared;
  }

  /** If such a file can't be read, what needs its values is listed as unchecked. */
  private related<Parsed>(file: string, parser: SharedParser<Parsed>): Parsed | undefined {
    const parsed = tryParse(this.context, file, parser);
    return parsed instanceof LensError ? undefined : parsed;
  }
}

/** As in `commonTest.dependencies { }`, `val commonTest by getting { }` and `fun DependencyHandler.web() { }`. */
function blockNames(statement: Phrase): string[] {
  const [word = '', second = ''] = statement.slice(0, 2).map(nodeWord);
  return word === 'fun' && second.startsWith('DependencyHandler')
    ? ['dependencies']
    : (word === 'val' ? second : word).split('.');
}

function setsVersions({ blocks }: Place): boolean {
  return blocks.some((name) => VERSION_BLOCKS.includes(name));
}

function topLevelPlace(file: string, isOuter: boolean): Place {
  return { file, folder: path.dirname(file), blocks: [], owners: [], chain: [file], isOuter };
}

function phraseSpan(phrase: Phrase): Span {
  return { start: phrase[0]?.start ?? 0, end: phrase.at(-1)?.end ?? 0 };
}
