import { Shared, type SharedParser } from '../../readContext';
import type { VariableValue } from '../../variables';
import { catalogAccessor, type Catalog } from './catalog';
import { type Library, parseNotation } from './library';
import { evaluatePhrase } from './scope';
import { phraseArguments, phraseBlock, phraseItems, parseScript, type Phrase, nodeWord } from './syntax';

/** A version catalog that a settings script writes out, or takes from a file. */
export interface DeclaredCatalog extends Catalog {
  /** Relative to the script's folder. */
  readonly from?: string;
}

/** The catalogs of a `settings.gradle`, by name. */
export const SETTINGS: SharedParser<Map<string, DeclaredCatalog>> = new Shared((text, file) => {
  const inBlock = (statements: Phrase[], name: string): Phrase[] =>
    findCalls(statements, name).flatMap(phraseBlock);
  const top = parseScript(text);
  const catalogs = inBlock([...top, ...inBlock(top, 'dependencyResolutionManagement')], 'versionCatalogs');
  return new Map(
    catalogs.map((catalog) => [
      stringArguments(catalog, file)[0]?.text ?? nodeWord(catalog[0]),
      readCatalogBlock(phraseBlock(catalog), file),
    ]),
  );
});

function readCatalogBlock(statements: Phrase[], file: string): DeclaredCatalog {
  const byAlias = <Entry>(name: string, read: (call: Phrase) => Entry): Map<string, Entry> =>
    new Map(
      findCalls(statements, name).map((call) => [
        catalogAccessor(stringArguments(call, file)[0]?.text ?? ''),
        read(call),
      ]),
    );
  const versions = byAlias('version', (call) => stringArguments(call, file)[1]);
  const readLibrary = (call: Phrase): Library => {
    const [, first = { text: '' }, artifact] = stringArguments(call, file);
    // As in `library("a", "group", "artifact").versionRef("b")`.
    const chained = call.slice(2);
    const [given] = stringArguments(chained, file);
    const version =
      nodeWord(chained[0]) === '.versionRef' ? versions.get(catalogAccessor(given?.text ?? '')) : given;
    return artifact ? { name: `${first.text}:${artifact.text}`, version } : parseNotation(first);
  };
  const [from] = findCalls(statements, 'from').flatMap(phraseArguments);
  return {
    from: from && stringArguments(from, file)[0]?.text,
    versions,
    libraries: byAlias('library', readLibrary),
    bundles: byAlias('bundle', (call) =>
      (phraseItems(phraseArguments(call)[1] ?? []) ?? []).map((item) =>
        catalogAccessor(evaluatePhrase(item, file).text),
      ),
    ),
  };
}

function findCalls(statements: Phrase[], name: string): Phrase[] {
  return statements.filter(([first]) => nodeWord(first).split('.').at(-1) === name);
}

function stringArguments(call: Phrase, file: string): VariableValue[] {
  return phraseArguments(call).map((argument) => evaluatePhrase(argument, file));
}
