import path from 'node:path';
import { memoize, once, sortBy } from 'es-toolkit';
import { indexBy } from '../base/lists';
import type { Dependency } from '../ecosystems/dependency';
import { packageNameKey } from '../ecosystems/names';
import { UNKNOWN_USAGE } from '../model/findings';
import type { Problem } from '../model/problems';
import { findDisagreement, findLockfileGaps, findManifestGaps } from './gaps';
import type { GraphPart } from './graph';
import type { Includes } from './includes';
import { isLocked, type Lock, type ParsedFiles, type ProjectFile } from './parsedFiles';
import { usageInLockfile, usageInManifest } from './usage';
import { foldersUpFrom } from '../workspace/paths';

/** What one file adds to its project. */
export interface ListedFile extends GraphPart {
  readonly read: ProjectFile;
  /** Other files of the same project. */
  readonly partners: readonly string[];
  readonly problems: readonly Problem[];
}

/** Each package is listed where its version is fixed: in the lockfile, or else in the manifest. */
export function listFiles(store: ParsedFiles, includes: Includes): ListedFile[] {
  const given = new Set(includes.files);
  const manifests = includes.files.filter(({ content }) => content.role === 'manifest');
  const locks = new Map(manifests.map((manifest) => [manifest, store.findLocks(manifest)]));
  const byLockfile = indexBy([...locks.values()].flat(), ({ lockfile }) => [lockfile]);
  const lister = new Lister(store, includes, locks);
  return [...new Set([...given, ...byLockfile.keys()])].map((read) => {
    const ownLocks = locks.get(read);
    return ownLocks
      ? lister.listManifest(read, ownLocks)
      : lister.listLockfile(read, byLockfile.get(read) ?? [], given.has(read));
  });
}

class Lister {
  private readonly membersByScope: ReadonlyMap<string, unknown>;
  private readonly findPins: (read: ProjectFile, dependency: Dependency) => Dependency[];
  private readonly versionsElsewhere: ReturnType<typeof lockFinder>;

  constructor(
    private readonly store: ParsedFiles,
    private readonly includes: Includes,
    locks: ReadonlyMap<ProjectFile, readonly Lock[]>,
  ) {
    this.membersByScope = indexBy(locks, ([read, own]) => {
      const { ecosystem, ownName } = read.content;
      return ownName ? this.listScopes(read, own).map((scope) => `${ecosystem} ${scope} ${ownName}`) : [];
    });
    this.findPins = pinFinder(includes);
    this.versionsElsewhere = lockFinder(includes);
  }

  /** The roots of the workspaces that a file is in. */
  private listScopes(read: ProjectFile, locks: readonly Lock[]): string[] {
    return [
      (read.content.role === 'manifest' && this.store.findLinkRoot(read)) || path.dirname(read.file),
      ...locks.map(({ lockfile }) => path.dirname(lockfile.file)),
    ];
  }

  /**
   * Yarn 1 and pnpm lock nothing for a member of the workspace that another asks for by version.
   * A project of that name elsewhere, such as a test fixture, is no member.
   */
  private memberTest(read: ProjectFile, locks: readonly Lock[]): (name: string) => boolean {
    const scopes = once(() => this.listScopes(read, locks));
    return (name) =>
      scopes().some((scope) => this.membersByScope.has(`${read.content.ecosystem} ${scope} ${name}`));
  }

  /** A member of a workspace may be checked alone. Then only its part of the lockfile is listed. */
  listLockfile(read: ProjectFile, locks: readonly Lock[], isWhole: boolean): ListedFile {
    const { graph, content } = read;
    const manifests = locks.map(({ locked }) => locked);
    const nodes = isWhole
      ? content.dependencies
      : [...graph.reachableFrom(manifests.flatMap((locked) => [...locked.values()].flat()))];
    // A file that was cut off has open edges too, and one cause is enough.
    const isSuspect = content.problems.some(({ isUnread }) => isUnread);
    const declared = manifests.flatMap((locked) => [...locked.keys()]);
    const local = new Set(declared.filter(({ source }) => source === 'workspace').map(({ name }) => name));
    const isMember = this.memberTest(read, []);
    const isLocal = (name: string): boolean => local.has(name) || isMember(name);
    const problems = [...content.problems, ...(isSuspect ? [] : findLockfileGaps(read, isLocal))];
    return {
      read,
      graph,
      nodes,
      manifests,
      usageOf: usageInLockfile(graph, manifests),
      partners: [],
      problems,
    };
  }

  listManifest(read: ProjectFile, locks: readonly Lock[]): ListedFile {
    const { file, graph, content } = read;
    const listed = {
      read,
      graph,
      partners: [this.includes.findGroup(read).file],
      problems: content.problems,
    };
    if (this.includes.constraints.has(read)) {
      const nodes = content.dependencies.filter(({ version }) => version !== null);
      return { ...listed, nodes, manifests: [], usageOf: () => UNKNOWN_USAGE };
    }
    const pins = new Map(content.dependencies.map((each) => [each, this.findPins(read, each)]));
    const isPinned = (dependency: Dependency): boolean => Boolean(pins.get(dependency)?.length);
    const isMember = this.memberTest(read, locks);
    const own = content.dependencies.filter(
      (each) =>
        !each.isDeclarationOnly &&
        !isLocked(each, locks) &&
        // The tool saw it, and found that no platform of the project needs it.
        !(each.mayBeUnlocked && locks.some(({ lockfile }) => lockfile.graph.isAskedFor(each))) &&
        // A central version that no project has locked. One without a lockfile lists what it uses itself.
        !(each.direct === null && this.versionsElsewhere(each)?.length === 0) &&
        !(isMember(each.name) && (locks.length > 0 || each.requirement?.value === '*')) &&
        !(each.version === null && isPinned(each)),
    );
    const unlocked = own.filter((each) => !this.versionsElsewhere(each)?.length);
    // A version that other projects have locked stays listed here too, as this is the line that people edit.
    const inEffect = own.filter((each) => this.versionsElsewhere(each)?.includes(each.version));
    const nodes = sortBy([...unlocked, ...inEffect], ['line']);
    const lockfiles = [...locks.map(({ lockfile }) => lockfile.file), ...this.store.partnersOf(file)];
    const gaps =
      locks.length > 0
        ? findDisagreement(file, unlocked, locks, isMember)
        : findManifestGaps({
            manifest: read,
            unlocked: unlocked.filter((each) => !isPinned(each)),
            hasBrokenLockfile: lockfiles.length > 0,
          });
    const pinFiles = new Set([...pins.values()].flat().map((pin) => pin.file));
    return {
      ...listed,
      nodes,
      manifests: [
        new Map([
          ...nodes.map((node): [Dependency, Dependency[]] => [node, [node]]),
          ...[...pins].filter(([{ version }, { length }]) => version === null && length > 0),
        ]),
      ],
      usageOf: usageInManifest(graph),
      partners: [
        ...listed.partners,
        ...lockfiles,
        ...pinFiles,
        ...(this.store.findWorkspace(read)?.files ?? []),
      ],
      problems: [...content.problems, ...gaps],
    };
  }
}

/**
 * Finds the pins of a requirements file that stand in for a lockfile: those that every install of a range reads
 * too, and those beside the manifest that it is made from.
 */
function pinFinder(includes: Includes): (read: ProjectFile, dependency: Dependency) => Dependency[] {
  const pinning = includes.files.filter(({ content }) => content.withoutLockfile === 'pins-only');
  const pins = pinning.flatMap((read) =>
    read.content.dependencies.filter(({ version }) => version !== null).map((pin) => ({ read, pin })),
  );
  const nameKey = ({ ecosystem, name }: Dependency): string => packageNameKey(ecosystem, name);
  const byScope = indexBy(pins, ({ read, pin }) => [
    `${includes.findGroup(read).file} ${nameKey(pin)}`,
    `${path.dirname(read.file)} ${read.content.manifest ?? ''} ${nameKey(pin)}`,
  ]);
  return (read, dependency) => {
    const { file, content } = read;
    const isPinning = content.withoutLockfile === 'pins-only';
    if (dependency.source !== 'registry' || (isPinning && dependency.version !== null)) {
      return [];
    }
    const scope = isPinning
      ? includes.findGroup(read).file
      : `${path.dirname(file)} ${content.lockedAs ?? content.format}`;
    const found = byScope.get(`${scope} ${nameKey(dependency)}`) ?? [];
    if (!isPinning) {
      return found
        .filter(
          (each) =>
            dependency.dev === true ||
            each.read.content.listsAll === true ||
            !each.read.content.isForDevelopment,
        )
        .map(({ pin }) => pin);
    }
    const isAlwaysPinned =
      found.length > 0 &&
      includes.installsWith(read).every((files) => found.some((each) => files.has(each.read)));
    return isAlwaysPinned ? found.map(({ pin }) => pin) : [];
  };
}

/** Finds a dependency's versions in the lockfiles of its `lockedIn`. Undefined if there are no such files. */
function lockFinder({ files }: Includes): (dependency: Dependency) => (string | null)[] | undefined {
  const lockfiles = files.filter(({ content }) => content.role === 'lockfile');
  const byPlace = once(() =>
    indexBy(lockfiles, ({ file, content }) =>
      foldersUpFrom(file).map((folder) => `${content.format} ${folder}`),
    ),
  );
  const lockedAt = memoize((place: string) =>
    indexBy(
      (byPlace().get(place) ?? []).flatMap(({ content }) => content.dependencies),
      ({ ecosystem, name }) => [packageNameKey(ecosystem, name)],
    ),
  );
  return ({ ecosystem, name, lockedIn }) => {
    const places = lockedIn?.formats.map((format) => `${format} ${lockedIn.below}`) ?? [];
    return places.some((place) => byPlace().has(place))
      ? places
          .flatMap((place) => lockedAt(place).get(packageNameKey(ecosystem, name)) ?? [])
          .map(({ version }) => version)
      : undefined;
  };
}
