import { memoize, partition, sortBy } from 'es-toolkit';
import { indexBy } from '../base/lists';
import { splitPath } from '../base/paths';
import { ECOSYSTEM_NAMES, ECOSYSTEMS } from '.';
import type { FileKind } from './fileFormat';
import { SBOM_FORMATS } from './sbom/meta';
import { OTHER_FILES } from './unsupported';

export interface UnsupportedKind {
  readonly ecosystem: string;
  /** Another file of the same ecosystem beside it may list the same packages. */
  readonly isManifest: boolean;
  /** If set, the file counts only if its text matches. */
  readonly content?: RegExp;
  readonly resolvedAs?: string;
}

const ALL_KINDS = [...ECOSYSTEMS, { name: null, formats: SBOM_FORMATS }].flatMap(({ name, formats }) =>
  Object.entries(formats).map(([format, kind]): FileKind => ({ ...kind, ecosystem: name, format })),
);

export function kindOfFormat(format: string): FileKind {
  const kind = ALL_KINDS.find((each) => each.format === format);
  if (!kind) {
    throw new Error(`No ecosystem has the format ${format}.`);
  }
  return kind;
}

/** That of a file with no known name. Only a requirements file can be included under any. */
export const INCLUDED_KIND = kindOfFormat('requirements.txt');

export function lockfileKindsFor({ format, lockedAs = format }: FileKind): FileKind[] {
  return ALL_KINDS.filter(
    (kind) => kind.role === 'lockfile' && [kind.manifest, kind.catalog].includes(lockedAs),
  );
}

const [INCIDENTAL_KINDS, NAMED_KINDS] = partition(ALL_KINDS, ({ incidental }) => incidental !== undefined);

const READ_NAMES = NAMED_KINDS.flatMap((kind) =>
  (kind.names ?? [kind.format]).map((glob) => ({ glob, kind })),
);

const UNSUPPORTED_NAMES = [
  ...ECOSYSTEMS.map(({ name, unsupported = {} }) => [name, unsupported] as const),
  ...Object.entries(OTHER_FILES),
].flatMap(([ecosystem, { lockfiles = [], manifests = [], content, resolvedAs }]) =>
  [...lockfiles, ...manifests].map((glob) => ({
    glob,
    kind: {
      ecosystem,
      isManifest: manifests.includes(glob),
      content: content?.[glob],
      resolvedAs: resolvedAs?.[glob],
    },
  })),
);

/** What a file is, by its name in any letter case. */
export const kindOfFile: (path: string) => FileKind | undefined = nameMatcher(READ_NAMES);

/** That of a file which may be a copy of a library, or a script that names its own packages. */
export function kindOfIncidentalFile(path: string): FileKind | undefined {
  return INCIDENTAL_KINDS.find(({ incidental }) => incidental?.test(path));
}

/** That of any file that the inventory reads by its name. */
export function kindToRead(path: string): FileKind | undefined {
  return kindOfFile(path) ?? kindOfIncidentalFile(path);
}

const matchUnsupported = nameMatcher(UNSUPPORTED_NAMES);

export function findUnsupportedKind(path: string): UnsupportedKind | undefined {
  return kindOfFile(path) ? undefined : matchUnsupported(path);
}

/** For a file that is not read: the format whose package manager understands it. */
export function kindToResolve(path: string): FileKind | undefined {
  const format = findUnsupportedKind(path)?.resolvedAs;
  return format === undefined ? undefined : kindOfFormat(format);
}

/** The ecosystems whose packages a project can have. Those of an SBOM, which has none of its own, are any. */
export function ecosystemsHeldBy(ecosystem: string | null): readonly string[] {
  const held = ecosystem === null ? 'any' : (OTHER_FILES[ecosystem]?.holds ?? [ecosystem]);
  return held === 'any' ? ECOSYSTEM_NAMES : held;
}

/** Whether the inventory should be given this file. */
export function isDependencyFile(path: string, isInIgnoredFolder: boolean): boolean {
  const kind = kindOfFile(path);
  return isInIgnoredFolder ? kind?.isBuildOutput === true : (kind ?? findUnsupportedKind(path)) !== undefined;
}

/** Every file of a search is tested, so it is compared only with the globs that end as it does. */
function nameMatcher<Found>(
  names: readonly { glob: string; kind: Found }[],
): (path: string) => Found | undefined {
  const readEnding = (name: string): string =>
    name
      .slice(Math.max(name.lastIndexOf('.'), name.lastIndexOf('/'), name.lastIndexOf('\\')) + 1)
      .toLowerCase();
  // A glob with more folders says more.
  const byEnding = indexBy(sortBy(names, [({ glob }) => -splitPath(glob).length]), ({ glob }) => [
    readEnding(glob),
  ]);
  const toPattern = memoize(
    (glob: string) => new RegExp(`/${glob.replaceAll('.', '\\.').replaceAll('*', '[^/]*')}$`, 'i'),
  );
  return (path) => {
    const candidates = byEnding.get(readEnding(path));
    const end = candidates ? `/${splitPath(path).slice(-4).join('/')}` : '';
    return candidates?.find(({ glob }) => toPattern(glob).test(end))?.kind;
  };
}
