import { indexBy } from '../../base/lists';
import { syntaxError } from '../../syntax/errors';
import { parseJson } from '../../syntax/json';
import { itemsAt, membersAt, nodeAt, stringAt, type SyntaxNode } from '../../syntax/tree';
import { directKey, type Entry, type Listing, type Need, notThisFormat } from '../dependency';
import { exactNpmVersion, parentInstallPaths, sourceOfSpecifier, splitAtName, unalias } from './specifier';
import { INSTALLED_SECTIONS, sectionFacts } from './packageJson';

const SECTIONS = [...INSTALLED_SECTIONS, 'peerDependencies'];

/** A package's key is its name, after those of the packages that it is nested in: `web/@acme/util`. */
export function readBunLock(text: string): Listing {
  const root = parseJson(text);
  if (!nodeAt(root, 'lockfileVersion')) {
    throw notThisFormat('a Bun lockfile', '"lockfileVersion"');
  }
  const packages = membersAt(root, 'packages');
  const paths = new Set(packages.map(({ key }) => key));
  const readNeeds = (owner: SyntaxNode | undefined, from: string): (Need & { name: string })[] =>
    SECTIONS.flatMap((section) =>
      membersAt(owner, section).map(({ key: name, value }) => ({
        name,
        key: `/${installedPath(paths, from, name)}`,
        range: unalias(name, stringAt(value) ?? '')[1],
        ...sectionFacts(section),
      })),
    );
  const directNeeds = membersAt(root, 'workspaces').flatMap(({ key: folder, value }) =>
    readNeeds(value, folder && (stringAt(value, 'name') ?? '')).map((need) => ({ ...need, member: folder })),
  );
  const directByKey = indexBy(directNeeds, ({ key }) => [key]);

  const entries = packages.map(({ key: path, keySpan, value }): Entry => {
    const [id, ...details] = itemsAt(value);
    const [name, reference] = splitAtName(stringAt(id) ?? '');
    if (!reference) {
      throw syntaxError('in a Bun lockfile', text, value.start, 'its list should start with name@version');
    }
    const direct = directByKey.get(`/${path}`) ?? [];
    const facts = details.find(({ kind }) => kind === 'table');
    const hash = stringAt(details.at(-1));
    return {
      name,
      version: exactNpmVersion(reference),
      span: keySpan,
      source: sourceOfSpecifier(reference),
      alias: direct.find((need) => need.name !== name)?.name,
      registry: stringAt(details[0]),
      hashes: hash?.startsWith('sha') ? [hash] : undefined,
      isBundled: stringAt(facts, 'bundled') === 'true',
      keys: [`/${path}`, ...direct.map((need) => directKey(need.member, need.name))],
      needs: readNeeds(facts, path).map((need) => (need.dev ? { ...need, mayBeUnlocked: true } : need)),
    };
  });
  return { entries, directNeeds };
}

function installedPath(paths: ReadonlySet<string>, from: string, name: string): string {
  for (const parent of parentInstallPaths(from)) {
    const isScope = parent.startsWith('@', parent.lastIndexOf('/') + 1);
    if (!isScope && paths.has(`${parent}/${name}`)) {
      return `${parent}/${name}`;
    }
  }
  return name;
}
