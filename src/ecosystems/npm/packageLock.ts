import { once } from 'es-toolkit';
import { indexBy } from '../../base/lists';
import { parseJson } from '../../syntax/json';
import { type Member, membersAt, nodeAt, stringAt, type SyntaxNode } from '../../syntax/tree';
import type { ReadContext } from '../readContext';
import { directKey, type Entry, type Listing, type Need, notThisFormat } from '../dependency';
import { exactNpmVersion, parentInstallPaths, sourceOfSpecifier, unalias } from './specifier';
import { INSTALLED_SECTIONS, sectionFacts } from './packageJson';

const MODULES = 'node_modules/';
const SECTIONS = [...INSTALLED_SECTIONS, 'peerDependencies'];
const URL_START = /^https?:/;

export function readPackageLock(text: string, context: ReadContext): Listing {
  const root = parseJson(text);
  const hasPackages = nodeAt(root, 'packages')?.kind === 'table';
  if (!hasPackages && !nodeAt(root, 'dependencies') && !nodeAt(root, 'lockfileVersion')) {
    throw notThisFormat('an npm lockfile', '"lockfileVersion"');
  }
  const members = hasPackages ? membersAt(root, 'packages') : flattened(root, '');
  const paths = new Set(members.map(({ key }) => key));
  const packages = members.map((member) => ({
    needs: readNeeds(member, hasPackages ? SECTIONS : ['requires'], paths),
    ...member,
  }));
  const owners = packages.filter(({ key }) => !key.includes(MODULES));
  const directNeeds = owners.flatMap(({ key, needs }) => needs.map((need) => ({ ...need, member: key })));
  const bundled = new Set(
    packages.filter(({ value }) => isSet(value, 'inBundle', 'bundled')).map(({ key }) => key),
  );

  const shrinkwrapped = new Set(
    packages.filter(({ value }) => isSet(value, 'hasShrinkwrap')).map(({ key }) => key),
  );

  // Version 1 doesn't say what is direct, but all that is lies at the top.
  const direct = hasPackages
    ? owners.flatMap((owner) =>
        owner.needs.map(({ key }) => ({ path: key, key: directKey(owner.key, installedName(key)) })),
      )
    : membersAt(root, 'dependencies').map(({ key }) => ({ path: MODULES + key, key: directKey('', key) }));
  const directByPath = indexBy(direct, ({ path }) => [path]);
  const isTarball = tarballFinder(
    context,
    packages.flatMap(({ needs }) => needs),
    hasPackages,
  );

  const entries = packages
    .filter(({ key }) => key.includes(MODULES))
    .map(({ key: path, keySpan, value, needs }): Entry => {
      const written = stringAt(value, 'name') ?? installedName(path);
      const [name, version] = unalias(written, stringAt(value, 'version') ?? '');
      return {
        name,
        version: exactNpmVersion(version),
        span: keySpan,
        source: entrySource(value, version, (url) => isTarball(path, name, url)),
        alias: name === installedName(path) ? undefined : installedName(path),
        registry: stringAt(value, 'resolved'),
        hashes: stringAt(value, 'integrity')?.split(' '),
        // What the project itself bundles is installed as usual. A package's shrinkwrap fixes all below it.
        isBundled:
          (bundled.has(path) && !bundled.has(outermostPath(path))) ||
          (shrinkwrapped.size > 0 &&
            [...parentInstallPaths(path)].slice(1).some((each) => shrinkwrapped.has(each))),
        isDeprecated: nodeAt(value, 'deprecated') !== undefined,
        commands: hasPackages ? membersAt(value, 'bin').map(({ key }) => key) : undefined,
        dev: isSet(value, 'dev'),
        keys: [path, ...(directByPath.get(path) ?? []).map(({ key }) => key)],
        needs,
      };
    });
  return { entries, directNeeds: directNeeds.length > 0 ? directNeeds : undefined };
}

function readNeeds(owner: Member, sections: readonly string[], paths: ReadonlySet<string>): Need[] {
  // A published package's own development dependencies are not installed.
  const installed = sections.filter(
    (section) => section !== 'devDependencies' || !owner.key.includes(MODULES),
  );
  // npm installs nothing for a linked folder outside the project, and may not list what is in a bundle.
  const mayLackNeeds =
    owner.key.startsWith('..') ||
    isSet(owner.value, 'extraneous', 'optional', 'inBundle', 'bundled') ||
    nodeAt(owner.value, 'bundleDependencies') !== undefined;
  return installed.flatMap((section) =>
    membersAt(owner.value, section).map(({ key: name, value }) => ({
      name,
      key: installedPath(paths, owner.key, name),
      range: unalias(name, stringAt(value) ?? '')[1],
      ...sectionFacts(section),
      ...(mayLackNeeds && { mayBeUnlocked: true }),
    })),
  );
}

function isSet(entry: SyntaxNode, ...flags: string[]): boolean {
  return flags.some((flag) => stringAt(entry, flag) === 'true');
}

/** The path of the package that this one is nested in, at the top of its `node_modules`. */
function outermostPath(path: string): string {
  const nested = path.indexOf(`/${MODULES}`, path.indexOf(MODULES));
  return nested < 0 ? path : path.slice(0, nested);
}

function installedName(path: string): string {
  return path.slice(path.lastIndexOf(MODULES) + MODULES.length);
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
  for (const folder of parentInstallPaths(from)) {
    const path = `${folder}/${MODULES}${name}`;
    if (paths.has(path)) {
      return path;
    }
  }
  return MODULES + name;
}

function entrySource(
  entry: SyntaxNode,
  version: string,
  isTarball: (url: string) => boolean,
): Entry['source'] {
  if (stringAt(entry, 'link') === 'true') {
    return 'workspace';
  }
  const resolved = stringAt(entry, 'resolved') ?? '';
  if (URL_START.test(resolved)) {
    return isTarball(resolved) ? 'remote' : sourceOfSpecifier(version);
  }
  return sourceOfSpecifier(/[:/]/.test(resolved) ? resolved : version);
}

/**
 * Tells a tarball that was asked for by its URL from a package of a registry, which can be on any host.
 * @param hasAllNeeds Version 1 lacks those of the project itself.
 */
function tarballFinder(
  context: ReadContext,
  needs: readonly Need[],
  hasAllNeeds: boolean,
): (path: string, name: string, url: string) => boolean {
  const needed = new Set(needs.map(({ key }) => key));
  const neededByUrl = new Set(needs.filter(({ range = '' }) => URL_START.test(range)).map(({ key }) => key));
  // `overrides` can put a URL in place of a range, and the lockfile doesn't record that.
  const manifestUrls = once(() => {
    const manifest = context.canRead('package.json') ? context.read('package.json') : undefined;
    return new Set(manifest?.match(/https?:[^"\s]+/g));
  });
  return (path, name, url) =>
    neededByUrl.has(path) ||
    (!hasRegistryShape(name, url) && (manifestUrls().has(url) || (hasAllNeeds && !needed.has(path))));
}

function hasRegistryShape(name: string, url: string): boolean {
  const path = url.replace(/%2f/gi, '/').replaceAll('%40', '@');
  const isRepositoryFile = /\/-\/(archive|jobs|raw|releases)\//.test(path);
  const shapes = [`/${name}/-/`, `/${name}/download/`, `/download/${name}/`];
  return !isRepositoryFile && shapes.some((shape) => path.includes(shape));
}
