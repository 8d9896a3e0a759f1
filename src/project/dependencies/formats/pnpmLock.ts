import { indexBy } from '../../../core/lists';
import { type Member, membersAt, nodeAt, stringAt, type SyntaxNode } from '../../syntax/tree';
import { parseYaml } from '../../syntax/yaml';
import { directKey, type Entry, type Listing, notThisFormat } from '../dependency';
import { exactVersion, sourceOfSpecifier, splitAtName } from './npmSpecifier';
import { INSTALLED_SECTIONS } from './packageJson';

/** Versions 5, 6 and 9. A lockfile may have a document before the project's, for pnpm's own packages. */
export function readPnpmLock(text: string): Listing {
  const documents = parseYaml(text).filter((root) => nodeAt(root, 'lockfileVersion'));
  if (documents.length === 0) {
    throw notThisFormat('a pnpm lockfile', '"lockfileVersion"');
  }
  return { entries: documents.flatMap(entriesOf) };
}

function entriesOf(root: SyntaxNode): Entry[] {
  const isOld = parseFloat(stringAt(root, 'lockfileVersion') ?? '') < 6;
  /** `name@version`, without the peers for which pnpm lists a package several times. */
  const idOf = (key: string): string => {
    const path = key.replace(/^\//, '').replace(/\(.*/s, '');
    return isOld ? path.replace(/\/(\d+\.\d+\.\d[^/_]*)(_[^/]*)?$/, '@$1') : path;
  };
  const packages = indexBy(membersAt(root, 'packages'), ({ key }) => [idOf(key)]);
  const snapshots = indexBy(membersAt(root, 'snapshots'), ({ key }) => [idOf(key)]);
  const neededBy = (owner: SyntaxNode): { name: string; id: string }[] =>
    INSTALLED_SECTIONS.flatMap((section) => membersAt(owner, section)).map(({ key: name, value }) => {
      // A reference is a version, or the whole key of an alias or a repository.
      const reference = stringAt(value) ?? stringAt(value, 'version') ?? '';
      const id = idOf(`${name}${isOld ? '/' : '@'}${reference}`);
      return { name, id: packages.has(id) ? id : idOf(reference) };
    });

  const importers = nodeAt(root, 'importers') ? membersAt(root, 'importers') : [{ key: '.', value: root }];
  const direct = indexBy(
    importers.flatMap(({ key: folder, value }) =>
      neededBy(value).map(({ name, id }) => ({ id, key: directKey(folder === '.' ? '' : folder, name) })),
    ),
    ({ id }) => [id],
  );
  return [...packages].flatMap(([id, variants]) =>
    variants.slice(0, 1).map((first) => ({
      ...identify(id, first),
      // The slash keeps a manifest's `name@range`, which is meant for Yarn, from matching.
      keys: [`/${id}`, ...(direct.get(id) ?? []).map(({ key }) => key)],
      needs: (snapshots.get(id) ?? variants).flatMap(({ value }) =>
        neededBy(value).map(({ id }) => ({ key: `/${id}` })),
      ),
    })),
  );
}

function identify(id: string, { keySpan, value }: Member): Entry {
  // Up to version 6, the key of a package from another registry starts with its host.
  const [name, reference] = splitAtName(id.replace(/^[\w.+-]+\/(?=[^:]*@\d)/, ''));
  const isRegistry = exactVersion(reference) !== null;
  const elsewhere = sourceOfSpecifier(reference || id) === 'workspace' ? 'workspace' : 'remote';
  return {
    name: stringAt(value, 'name') ?? name,
    version: exactVersion(stringAt(value, 'version') ?? reference),
    span: keySpan,
    source: isRegistry ? 'registry' : elsewhere,
  };
}
