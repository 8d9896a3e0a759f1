import { indexBy } from '../../../core/lists';
import { parseJson } from '../../syntax/json';
import { type Member, membersAt, nodeAt, stringAt, type SyntaxNode } from '../../syntax/tree';
import { directKey, type Entry, type Listing, notThisFormat } from '../dependency';
import { exactVersion, sourceOfSpecifier, unalias } from './npmSpecifier';
import { INSTALLED_SECTIONS } from './packageJson';

const MODULES = 'node_modules/';

export function readPackageLock(text: string): Listing {
  const root = parseJson(text);
  const hasPackages = nodeAt(root, 'packages')?.kind === 'table';
  if (!hasPackages && !nodeAt(root, 'dependencies') && !nodeAt(root, 'lockfileVersion')) {
    throw notThisFormat('an npm lockfile', '"lockfileVersion"');
  }
  const packages = hasPackages ? membersAt(root, 'packages') : flattened(root, '');
  const paths = new Set(packages.map(({ key }) => key));
  const neededBy = ({ key, value }: Member): { name: string; path: string }[] =>
    (hasPackages ? [...INSTALLED_SECTIONS, 'peerDependencies'] : ['requires'])
      .flatMap((section) => membersAt(value, section))
      .map(({ key: name }) => ({ name, path: installedPath(paths, key, name) }));

  // Version 1 doesn't say what is direct, but all that is lies at the top.
  const direct = hasPackages
    ? packages
        .filter(({ key }) => !key.includes(MODULES))
        .flatMap((owner) =>
          neededBy(owner).map(({ name, path }) => ({ path, key: directKey(owner.key, name) })),
        )
    : membersAt(root, 'dependencies').map(({ key }) => ({ path: MODULES + key, key: directKey('', key) }));
  const directByPath = indexBy(direct, ({ path }) => [path]);

  const entries = packages
    .filter(({ key }) => key.includes(MODULES))
    .map((member): Entry => {
      const { key: path, keySpan, value } = member;
      const folderName = path.slice(path.lastIndexOf(MODULES) + MODULES.length);
      const [name, version] = unalias(
        stringAt(value, 'name') ?? folderName,
        stringAt(value, 'version') ?? '',
      );
      return {
        name,
        version: exactVersion(version),
        span: keySpan,
        source: sourceOf(value, version),
        keys: [path, ...(directByPath.get(path) ?? []).map(({ key }) => key)],
        needs: neededBy(member).map(({ path }) => ({ key: path })),
      };
    });
  return { entries };
}

/** Version 1's nested entries, under the paths that later versions give them. */
function flattened(parent: SyntaxNode, folder: string): Member[] {
  return membersAt(parent, 'dependencies').flatMap((member) => {
    const key = folder + MODULES + member.key;
    return [{ ...member, key }, ...flattened(member.value, `${key}/`)];
  });
}

/** Node's own search: the nearest `node_modules` on the way up. */
function installedPath(paths: ReadonlySet<string>, from: string, name: string): string {
  for (let end = from.length; end > 0; end = from.lastIndexOf('/', end - 1)) {
    const path = `${from.slice(0, end)}/${MODULES}${name}`;
    if (paths.has(path)) {
      return path;
    }
  }
  return MODULES + name;
}

function sourceOf(entry: SyntaxNode, version: string): Entry['source'] {
  if (stringAt(entry, 'link') === 'true') {
    return 'workspace';
  }
  const resolved = stringAt(entry, 'resolved') ?? '';
  // A registry can be on any host, but its addresses have a known shape.
  const isRegistry =
    /^https?:/.test(resolved) && (/\/(-|download)\//.test(resolved) || resolved.endsWith(`-${version}.tgz`));
  return sourceOfSpecifier(isRegistry || !/[:/]/.test(resolved) ? version : resolved);
}
