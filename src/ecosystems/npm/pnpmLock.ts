import { indexBy } from '../../base/lists';
import { type Member, membersAt, nodeAt, stringAt, stringsAt, type SyntaxNode } from '../../syntax/tree';
import { parseYaml } from '../../syntax/yaml';
import { cutOffProblem, directKey, type Entry, type Listing, type Need, notThisFormat } from '../dependency';
import { endsWithKey } from '../lines';
import { exactNpmVersion, sourceOfSpecifier, splitAtName, unalias } from './specifier';
import { INSTALLED_SECTIONS, sectionFacts } from './packageJson';
import { catalogKey } from './pnpmWorkspace';

/** Versions 5, 6 and 9. A lockfile may have a document before the project's, for pnpm's own packages. */
export function readPnpmLock(text: string): Listing {
  const documents = parseYaml(text)
    .filter((root) => nodeAt(root, 'lockfileVersion'))
    .map((root) => readDocument(root, text));
  if (documents.length === 0) {
    throw notThisFormat('a pnpm lockfile', '"lockfileVersion"');
  }
  const directNeeds = documents.flatMap(({ directNeeds = [] }) => directNeeds);
  return {
    entries: documents.flatMap(({ entries }) => entries),
    directNeeds: directNeeds.length > 0 ? directNeeds : undefined,
    problems: documents.flatMap(({ problems = [] }) => problems),
    overrides: documents.flatMap(({ overrides = [] }) => overrides),
  };
}

function readDocument(root: SyntaxNode, text: string): Listing {
  const formatVersion = parseFloat(stringAt(root, 'lockfileVersion') ?? '');
  const isOld = formatVersion < 6;
  /**
   * `/name@version`, without the peers for which pnpm lists a package several times. The slash keeps a
   * manifest's `name@range`, which is meant for Yarn, from matching.
   */
  const toKey = (written: string): string => {
    const path = written.replace(/^\//, '').replace(/\(.*/s, '');
    return `/${isOld ? path.replace(/\/(\d+\.\d+\.\d[^/_]*)(_[^/]*)?$/, '@$1') : path}`;
  };
  const packages = indexBy(membersAt(root, 'packages'), ({ key }) => [toKey(key)]);
  const snapshots = indexBy(membersAt(root, 'snapshots'), ({ key }) => [toKey(key)]);
  const readNeeds = (
    owner: SyntaxNode,
    peers?: ReadonlyMap<string, string | undefined>,
  ): (Need & { name: string })[] =>
    membersAt(owner)
      .filter(({ key }) => INSTALLED_SECTIONS.includes(key))
      .flatMap(({ key: section, value: list }) => {
        const { dev, kind, mayBeUnlocked } = sectionFacts(section);
        return membersAt(list).map(({ key: name, value }) => {
          // A reference is a version, or the whole key of an alias or a repository.
          const reference = stringAt(value) ?? stringAt(value, 'version') ?? '';
          const key = toKey(`${name}${isOld ? '/' : '@'}${reference}`);
          return {
            name,
            key: packages.has(key) ? key : toKey(reference),
            range: peers?.get(name) ?? stringAt(value, 'specifier'),
            dev,
            kind: peers?.has(name) ? 'peer' : kind,
            mayBeUnlocked: reference.startsWith('link:') || mayBeUnlocked,
          };
        });
      });

  const importers = nodeAt(root, 'importers') ? membersAt(root, 'importers') : [{ key: '.', value: root }];
  const directNeeds = importers.flatMap(({ key: folder, value }) =>
    readNeeds(value).map((need) => ({ member: folder === '.' ? '' : folder, ...need })),
  );
  const directByKey = indexBy(directNeeds, ({ key }) => [key]);
  const entries: Entry[] = [];
  packages.forEach((variants, key) => {
    const first = variants[0];
    if (!first) {
      return;
    }
    // Up to version 6, `dev` is left out for a package that both kinds of dependency need.
    const dev = variants.map(({ value }) => stringAt(value, 'dev'));
    const { name, version, source } = identify(key.slice(1), first);
    const peers = new Map(
      membersAt(first.value, 'peerDependencies').map((peer) => [peer.key, stringAt(peer.value)]),
    );
    const direct = directByKey.get(key);
    entries.push({
      name,
      version,
      source,
      span: first.keySpan,
      alias: direct?.find((need) => need.name !== name)?.name,
      registry: stringAt(first.value, 'resolution', 'tarball'),
      hashes: stringAt(first.value, 'resolution', 'integrity')?.split(' '),
      isDeprecated: nodeAt(first.value, 'deprecated') !== undefined,
      bundles: stringsAt(first.value, 'bundledDependencies'),
      commands: nodeAt(first.value, 'hasBin') ? undefined : [],
      peers: [...peers.keys()],
      dev: dev.includes('false') ? false : dev.every((each) => each === 'true') || undefined,
      keys: direct ? [key, ...new Set(direct.flatMap(directKeys))] : [key],
      needs: (snapshots.get(key) ?? variants).flatMap(({ value }) => readNeeds(value, peers)),
    });
  });
  // From version 9 on, the edges come last, in a snapshot for each package. pnpm gives each a resolution.
  const isCutOff =
    formatVersion >= 9
      ? [...packages].some(([key, [first]]) => !snapshots.has(key) && nodeAt(first?.value, 'resolution'))
      : membersAt(root).at(-1)?.key === 'packages' &&
        lacksLastFlag(membersAt(root, 'packages'), entries, directNeeds);
  return {
    entries,
    directNeeds,
    overrides: membersAt(root, 'overrides').map(({ key }) => key),
    problems: isCutOff || endsWithKey(text) ? [cutOffProblem(text)] : [],
  };
}

/** Up to version 6, a package ends with `dev`, unless both kinds of dependency need it. */
function lacksLastFlag(
  packages: readonly Member[],
  entries: readonly Entry[],
  direct: readonly Need[],
): boolean {
  const flagged = packages.map(({ value }) => nodeAt(value, 'dev') !== undefined);
  const byKey = new Map(entries.map((entry) => [entry.keys?.[0], entry]));
  const reachesLast = (dev: boolean): boolean => {
    const keys = new Set(direct.filter((need) => need.dev === dev).map(({ key }) => key));
    for (const key of keys) {
      byKey.get(key)?.needs?.forEach((need) => keys.add(need.key));
    }
    return keys.has(entries.at(-1)?.keys?.[0] ?? '');
  };
  return flagged.includes(true) && !flagged.at(-1) && reachesLast(true) !== reachesLast(false);
}

function directKeys({ member, name, range = '' }: Need & { member: string; name: string }): string[] {
  const catalog = /^catalog:(.*)/.exec(range)?.[1];
  return [directKey(member, name), ...(catalog === undefined ? [] : [catalogKey(catalog, name)])];
}

function identify(id: string, { key, value }: Member): Pick<Entry, 'name' | 'version' | 'source'> {
  // Up to version 6, the key of a package from another registry starts with its host.
  const [name, reference] = unalias(...splitAtName(id.replace(/^[\w.+-]+\/(?=[^:]*@\d)/, '')));
  // There, the key of a tarball is `@host/path`, which can look like a name and a version.
  const isTarball = key.startsWith('@') && (stringAt(value, 'name') ?? name) !== name;
  const isRegistry = exactNpmVersion(reference) !== null && !isTarball;
  const elsewhere = sourceOfSpecifier(reference || id) === 'workspace' ? 'workspace' : 'remote';
  return {
    name: stringAt(value, 'name') ?? name,
    version: exactNpmVersion(stringAt(value, 'version') ?? reference),
    source: isRegistry ? 'registry' : elsewhere,
  };
}
