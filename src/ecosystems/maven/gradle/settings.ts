import { Shared, type SharedParser } from '../../readContext';
import type { Value } from '../../variables';
import { accessorOf, type Catalog } from './catalog';
import { type Library, parseNotation } from './library';
import { valueOf } from './scope';
import { argumentsOf, blockOf, itemsOf, parseScript, type Phrase, wordOf } from './syntax';

/** A version catalog that a settings script writes out, or takes from a file. */
export interface DeclaredCatalog extends Catalog {
  /** Relative to the script's folder. */
  readonly from?: string;
}

/** The catalogs of a `settings.gradle`, by name. */
export const SETTINGS: SharedParser<Map<string, DeclaredCatalog>> = new Shared((text, file) => {
  const inBlock = (statements: Phrase[], name: string): Phrase[] =>
    callsOf(statements, name).flatMap(blockOf);
  const top = parseScript(text);
  const catalogs = inBlock([...top, ...inBlock(top, 'dependencyResolutionManagement')], 'versionCatalogs');
  return new Map(
    catalogs.map((catalog) => [
      textsOf(catalog, file)[0]?.text ?? wordOf(catalog[0]),
      catalogOf(blockOf(catalog), file),
    ]),
  );
});

function catalogOf(statements: Phrase[], file: string): DeclaredCatalog {
  const byAlias = <Entry>(name: string, read: (call: Phrase) => Entry): Map<string, Entry> =>
    new Map(
      callsOf(statements, name).map((call) => [accessorOf(textsOf(call, file)[0]?.text ?? ''), read(call)]),
    );
  const versions = byAlias('version', (call) => textsOf(call, file)[1]);
  const libraryOf = (call: Phrase): Library => {
    const [, first = { text: '' }, artifact] = textsOf(call, file);
    // As in `library("a", "group", "artifact").versionRef("b")`.
    const chained = call.slice(2);
    const [given] = textsOf(chained, file);
    const version =
      wordOf(chained[0]) === '.versionRef' ? versions.get(accessorOf(given?.text ?? '')) : given;
    return artifact ? { name: `${first.text}:${artifact.text}`, version } : parseNotation(first);
  };
  const [from] = callsOf(statements, 'from').flatMap(argumentsOf);
  return {
    from: from && textsOf(from, file)[0]?.text,
    versions,
    libraries: byAlias('library', libraryOf),
    bundles: byAlias('bundle', (call) =>
      (itemsOf(argumentsOf(call)[1] ?? []) ?? []).map((item) => accessorOf(valueOf(item, file).text)),
    ),
  };
}

function callsOf(statements: Phrase[], name: string): Phrase[] {
  return statements.filter(([first]) => wordOf(first).split('.').at(-1) === name);
}

function textsOf(call: Phrase, file: string): Value[] {
  return argumentsOf(call).map((argument) => valueOf(argument, file));
}
