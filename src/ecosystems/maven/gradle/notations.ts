import { truncate } from '../../../model/wording';
import type { VariableValue } from '../../variables';
import { catalogAccessor, type Catalog } from './catalog';
import { type Library, parseNotation, richVersion } from './library';
import { type Scope, phraseSource, evaluatePhrase, variableName, WRAPPERS } from './scope';
import { phraseArguments, phraseBlock, phraseItems, namedArguments, type Phrase, nodeWord } from './syntax';

/** The project's own code and files, and what Gradle itself provides. */
const LOCAL =
  /^(project|rootProject|files?|fileTree|gradleApi|gradleTestKit|gradleKotlinDsl|localGroovy)$|^(projects|sourceSets|configurations|tasks)\b|^(project|rootProject)\.(project|files|fileTree|sourceSets)\b/;

const CATALOG_ACCESSOR = /^(\w+)\.(?:(bundles|findBundle)\.|findLibrary\.)?(.+)$/;

export interface Declared extends Library {
  /** The expression that names it. */
  readonly phrase: Phrase;
}

/** Reads the ways in which a script can name a dependency. */
export class Notations {
  constructor(
    private readonly scope: Scope,
    private readonly catalogOf: (name: string) => Catalog | undefined,
  ) {}

  /** @param block The statements in the braces after the arguments. */
  read(items: readonly Phrase[], block: readonly Phrase[], file: string): Declared[] {
    const strict = this.versionIn(block, file);
    const declared = this.inArguments(items, file);
    return strict ? declared.map((each) => ({ ...each, version: strict })) : declared;
  }

  /** The value of `libs.versions.name`. */
  catalogVersion(name: string): VariableValue | undefined {
    const [, catalog = '', alias = ''] = /^(\w+)\.versions\.(.+)$/.exec(name) ?? [];
    return this.catalogOf(catalog)?.versions.get(alias);
  }

  private inArguments(items: readonly Phrase[], file: string): Declared[] {
    const named = namedArguments(items);
    const [group, name, version] = named.has('name')
      ? ['group', 'name', 'version'].map((key) => named.get(key))
      : items;
    // Kotlin also takes the three parts by position.
    const isPositional = group?.[0]?.kind === 'string' && /^[\w.-]+$/.test(group[0].text);
    if (group && name && (named.has('name') || isPositional)) {
      const coordinates = [group, name].map((part) => this.expand(part, file).text).join(':');
      return [{ name: coordinates, version: version && this.expand(version, file), phrase: name }];
    }
    // A name with no group is a file in a `flatDir` folder.
    return named.has('name') ? [] : items.flatMap((item) => this.inExpression(item, file));
  }

  private inExpression(phrase: Phrase, file: string): Declared[] {
    const [first] = phrase;
    const word = nodeWord(first);
    if (LOCAL.test(word) || first?.kind === '{') {
      return [];
    }
    const items =
      first?.kind === '(' ? first.items : WRAPPERS.test(word) ? phraseArguments(phrase) : phraseItems(phrase);
    if (items) {
      return this.inArguments(items, file);
    }
    const libraries =
      word === 'kotlin' ? this.kotlinModule(phrase, file) : this.inCatalog(phraseSource(phrase));
    const notations = this.scope.evaluateList(phrase) ?? [evaluatePhrase(phrase, file)];
    return (libraries ?? notations.flatMap((each) => this.inNotation(each))).map(({ name, version }) => ({
      name: truncate(name, 200),
      version,
      phrase,
    }));
  }

  /** A variable may hold a catalog's entry. */
  private inNotation(notation: VariableValue): Library[] {
    const library = parseNotation(notation, this.scope.variables);
    return (library.name.includes(':') ? undefined : this.inCatalog(library.name)) ?? [library];
  }

  private kotlinModule(phrase: Phrase, file: string): Library[] | undefined {
    const items = phraseArguments(phrase);
    const [module, second] = items;
    const version = namedArguments(items).get('version') ?? second;
    return (
      module && [
        {
          name: `org.jetbrains.kotlin:kotlin-${this.expand(module, file).text}`,
          version: version && this.expand(version, file),
        },
      ]
    );
  }

  private inCatalog(expression: string): Library[] | undefined {
    const [, name = '', bundles, alias = ''] = CATALOG_ACCESSOR.exec(variableName(expression)) ?? [];
    const catalog = this.catalogOf(name);
    const aliases = bundles ? catalog?.bundles.get(catalogAccessor(alias)) : [catalogAccessor(alias)];
    return catalog && aliases?.some((each) => catalog.libraries.has(each))
      ? aliases.map((each) => catalog.libraries.get(each) ?? { name: `${name}.${each}` })
      : undefined;
  }

  /** Reads `version { strictly("1.2") }`. */
  private versionIn(block: readonly Phrase[], file: string): VariableValue | undefined {
    const constraints = block.filter(([first]) => nodeWord(first) === 'version').flatMap(phraseBlock);
    return richVersion((name) => {
      const [argument] = phraseArguments(constraints.find(([first]) => nodeWord(first) === name) ?? []);
      return argument && this.expand(argument, file);
    });
  }

  private expand(expression: Phrase, file: string): VariableValue {
    return this.scope.variables.expand(evaluatePhrase(expression, file));
  }
}
