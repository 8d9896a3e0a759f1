import type { Format } from '../format';
import { addItem } from '../../syntax/layout/insert';
import { jsonSource, yamlSource } from '../../syntax/layout/parse';
import { dropEmptyKeys, idsAt } from '../layout/rules';
import type { ParsedText } from '../../syntax/layout/source';

/** @param parents The keys above each list, by the list's own key. */
function listsAt(parse: (text: string) => ParsedText, parents: Record<string, readonly string[]>): Format {
  return {
    read(text) {
      const source = parse(text);
      const entries = Object.entries(parents).flatMap(([list, path]) =>
        idsAt(source, ...path, list).map((entry) => ({ ...entry, list })),
      );
      return { entries: entries.sort((a, b) => a.id.start - b.id.start) };
    },
    add(text, entries) {
      const source = parse(text);
      return entries.flatMap(({ id, reason, list = 'ignoreGhsas' }) =>
        addItem(source, [...(parents[list] ?? []), list], id, reason),
      );
    },
    prune: (text) =>
      Object.entries(parents).reduce(
        (rest, [list, path]) => dropEmptyKeys(parse, rest, [...path, list]),
        text,
      ),
  };
}

/** `package.json`, which has no place for a reason or a date. */
export const pnpmManifest: Format = {
  ...listsAt(jsonSource, { ignoreCves: ['pnpm', 'auditConfig'], ignoreGhsas: ['pnpm', 'auditConfig'] }),
  blank: () => '{}\n',
};

/** `pnpm-workspace.yaml`. */
export const pnpmWorkspace: Format = {
  ...listsAt(yamlSource, { ignore: ['audit'], ignoreCves: ['auditConfig'], ignoreGhsas: ['auditConfig'] }),
  // pnpm 9 fails on a file that lists no packages.
  blank: () => 'packages:\n  - "."\n',
};
