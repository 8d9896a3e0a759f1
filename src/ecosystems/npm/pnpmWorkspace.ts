import path from 'node:path';
import { once } from 'es-toolkit';
import { LensError } from '../../base/errors';
import { parseJson } from '../../syntax/json';
import { isText, membersAt, nodeAt, stringsAt } from '../../syntax/tree';
import { parseYaml } from '../../syntax/yaml';
import { type ReadContext, Shared, type SharedParser } from '../readContext';
import { directKey, type Entry, type Listing, notThisFormat } from '../dependency';
import { npmEntry } from './entry';
import { foldersUpward, tryParse } from '../relatedFiles';

/** pnpm, Yarn and Bun write catalogs alike. */
const CATALOG_FILES = ['pnpm-workspace.yaml', '.yarnrc.yml', 'package.json'];

const CATALOGS: SharedParser<Map<string, Entry>> = new Shared(parseCatalogs);

/** The key of a catalog's entry, here and in the lockfile. */
export function catalogKey(catalog: string, name: string): string {
  return directKey(`catalog:${catalog || 'default'}`, name);
}

/** The catalogs of `pnpm-workspace.yaml`. Their versions count where a `package.json` refers to them. */
export function readPnpmWorkspace(text: string): Listing {
  const entries = [...parseCatalogs(text)].map(([key, entry]): Entry => {
    return { ...entry, keys: [key], direct: null, isDeclarationOnly: true };
  });
  return { entries, members: stringsAt(parseYaml(text)[0], 'packages'), isUnrelated: entries.length === 0 };
}

/** Finds what a `catalog:` specifier refers to, in the nearest workspace file. */
export function catalogFinder(context: ReadContext): (name: string, specifier: string) => Entry | undefined {
  const nearest = once(() => {
    for (const file of foldersUpward(context).flatMap((folder) =>
      CATALOG_FILES.map((name) => path.join(folder, name)),
    )) {
      const catalogs = tryParse(context, file, CATALOGS);
      if (catalogs instanceof LensError || catalogs?.size) {
        // A broken workspace file is reported under its own name.
        return catalogs instanceof LensError ? undefined : { file, catalogs };
      }
    }
    return undefined;
  });
  return (name, specifier) => {
    const catalog = /^catalog:(.*)/.exec(specifier)?.[1];
    const entry = catalog === undefined ? undefined : nearest()?.catalogs.get(catalogKey(catalog, name));
    return (
      entry && { ...entry, requirement: entry.requirement && { ...entry.requirement, file: nearest()?.file } }
    );
  };
}

function parseCatalogs(text: string, file = ''): Map<string, Entry> {
  const root = file.endsWith('.json') ? parseJson(text) : parseYaml(text)[0];
  if (isText(root)) {
    throw notThisFormat('a pnpm workspace file', 'top-level mapping');
  }
  const catalogs = [root, nodeAt(root, 'workspaces')].flatMap((owner) => [
    { key: '', value: nodeAt(owner, 'catalog') },
    ...membersAt(owner, 'catalogs'),
  ]);
  const entries = new Map<string, Entry>();
  for (const catalog of catalogs) {
    for (const { key, keySpan, value } of membersAt(catalog.value)) {
      if (isText(value)) {
        entries.set(catalogKey(catalog.key, key), npmEntry(text, key, keySpan, value));
      }
    }
  }
  return entries;
}
