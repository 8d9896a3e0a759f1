import path from 'node:path';
import type { Span } from '../../../base/span';
import { parseToml } from '../../../syntax/toml';
import { isText, itemsAt, membersAt, nodeAt, stringAt, type SyntaxNode } from '../../../syntax/tree';
import { type ReadContext, Shared, type SharedParser } from '../../readContext';
import type { Entry, Listing } from '../../dependency';
import type { VariableValue } from '../../variables';
import { libraryEntry, type Library, parseNotation, richVersion } from './library';

/** A `*.versions.toml`. Its keys are the accessors of a build script, without the catalog's name. */
export interface Catalog<Listed = Library> {
  readonly libraries: ReadonlyMap<string, Listed>;
  readonly versions: ReadonlyMap<string, VariableValue | undefined>;
  readonly bundles: ReadonlyMap<string, readonly string[]>;
}

export function readVersionCatalog(text: string, { file }: ReadContext): Listing {
  const { libraries } = parseCatalog(text, file);
  const lockedIn: Entry['lockedIn'] = {
    below: path.dirname(path.dirname(file)),
    formats: ['gradle.lockfile', 'verification-metadata.xml'],
  };
  return {
    entries: [...libraries.values()].map((library) => ({
      ...libraryEntry(library, library.span, file),
      lockedIn,
    })),
  };
}

/** Gradle treats `-`, `_` and `.` in an alias alike. */
export function catalogAccessor(alias: string): string {
  return alias.replace(/[-_]/g, '.');
}

export const CATALOG: SharedParser<Catalog> = new Shared(parseCatalog);

function parseCatalog(text: string, file: string): Catalog<Library & { readonly span: Span }> {
  const root = parseToml(text);
  const readValue = (node: SyntaxNode | undefined): VariableValue | undefined =>
    isText(node) ? { text: node.value, origin: { file, start: node.start } } : undefined;
  const findVersion = (node: SyntaxNode | undefined): VariableValue | undefined =>
    readValue(node) ?? richVersion((name) => readValue(nodeAt(node, name)));
  const versions = new Map(aliasesIn(root, 'versions').map(({ alias, node }) => [alias, findVersion(node)]));
  const readLibrary = (node: SyntaxNode, alias: string): Library => {
    const notation = readValue(node);
    if (notation) {
      return parseNotation(notation);
    }
    const [group, name] = [stringAt(node, 'group'), stringAt(node, 'name')];
    const reference = stringAt(node, 'version', 'ref');
    return {
      name: stringAt(node, 'module') ?? (group && name ? `${group}:${name}` : alias),
      version: reference ? versions.get(catalogAccessor(reference)) : findVersion(nodeAt(node, 'version')),
    };
  };
  return {
    versions,
    libraries: new Map(
      aliasesIn(root, 'libraries').map(({ alias, node, span }) => [
        alias,
        { ...readLibrary(node, alias), span },
      ]),
    ),
    bundles: new Map(
      aliasesIn(root, 'bundles').map(({ alias, node }) => [
        alias,
        itemsAt(node)
          .filter(isText)
          .map(({ value }) => catalogAccessor(value)),
      ]),
    ),
  };
}

function aliasesIn(root: SyntaxNode, table: string): { alias: string; node: SyntaxNode; span: Span }[] {
  return membersAt(root, table).map(({ key, keySpan, value }) => ({
    alias: catalogAccessor(key),
    node: value,
    span: keySpan,
  }));
}
