import path from 'node:path';
import { indexBy } from '../../base/lists';
import { kindOfFile } from '../../ecosystems/dependencyFiles';
import { Groups } from '../../inventory/includes';
import type { Obstacle } from '../../model/fixPlan';
import { isInside, foldersUpFrom } from '../../workspace/paths';
import type { ToolInputs } from '../../workspace/runner/toolFiles';
import type { Installed } from '../groups';
import { listDeclarations, lockfileFolder } from '../installation';
import { type Draft, isSelected } from '../plan';
import type { Target, Tracked } from './search';
import type { TriedSource } from './trials';

/** No change of a version alone gets past these, so a trial would prove nothing. */
const NOT_TRIED: readonly Obstacle['code'][] = [
  'relocated',
  'strict-range',
  'package-manager',
  'no-longer-used',
];

/** What one scratch copy is for. Projects that take versions from the same file are tried together. */
export interface TrialScope {
  readonly sources: ReadonlyMap<string, TriedSource>;
  readonly targets: readonly Target[];
  /** All their counted findings. */
  readonly tracked: readonly Tracked[];
}

/** Those that have a finding to clear, or an override that may be needless. */
export function listScopes(draft: Draft, only: readonly string[]): TrialScope[] {
  const { installations, groups, plan } = draft;
  const tracked = groups.flatMap(({ packages }) => packages.flatMap(track));
  const targets = listTargets(draft, only);
  const files = new Set([
    ...tracked.map(({ source }) => source),
    ...installations.projects.flatMap((project) =>
      project.files.filter((file) => kindOfFile(file)?.role === 'lockfile'),
    ),
  ]);
  const sources = [...files].flatMap((file): TriedSource[] => {
    const found = installations.findSource(file);
    const tool = found?.manager.trial;
    return found && tool ? [{ ...found, tool }] : [];
  });

  const linked = new Groups<string>();
  const sourceByFinding = new Map(tracked.map(({ finding, source }) => [finding.id, source]));
  const link = (some: readonly (string | undefined)[]): void =>
    some.filter((file) => file !== undefined).forEach((file, _, [first = file]) => linked.join(first, file));
  for (const { source, owner } of sources) {
    link([
      source.file,
      ...owner.files,
      ...listDeclarations(owner).map(({ requirement }) => requirement?.file),
    ]);
  }
  for (const { edits, clears } of plan.steps) {
    link([
      ...edits.map(({ file }) => file),
      ...clears.map(({ findingId }) => sourceByFinding.get(findingId)),
    ]);
  }
  return [...indexBy(sources, ({ source }) => [linked.find(source.file)]).values()].flatMap((some) => {
    const own = new Map(some.map((each) => [each.source.file, each]));
    const isOwn = ({ source }: Tracked): boolean => own.has(source);
    const ownTargets = targets
      .map((each) => ({ ...each, wanted: each.wanted.filter(isOwn) }))
      .filter(({ wanted }) => wanted.length > 0);
    const hasOverrides = some.some((each) =>
      each.tool.listOverrides?.(each).some(({ name }) => isSelected([name], each.owner.ecosystem, only)),
    );
    return ownTargets.length > 0 || hasOverrides
      ? { sources: own, targets: ownTargets, tracked: tracked.filter(isOwn) }
      : [];
  });
}

export function listInputs({ sources }: TrialScope): { folder: string; inputs: ToolInputs[] } {
  const folders = [...sources.values()].flatMap(({ source, owner }) => [
    lockfileFolder(source),
    owner.folder,
  ]);
  const folder =
    foldersUpFrom(folders[0] ?? '').find((each) => folders.every((own) => isInside(own, each))) ?? path.sep;
  // A build's top folder has what its other folders have.
  const inputs = [...indexBy(sources.values(), (source) => [source.tool])].map(([{ files }, users]) => {
    const named = users.flatMap(({ owner }) => [
      ...owner.files,
      ...listDeclarations(owner).flatMap(({ requirement }) => requirement?.file ?? []),
    ]);
    return { folder, files, named: [...new Set(named)] };
  });
  return { folder, inputs };
}

function track({ installation, findings }: Installed): Tracked[] {
  const isInstalled = installation?.entries.some(({ isDeclarationOnly }) => !isDeclarationOnly);
  return installation && isInstalled
    ? findings.map((finding) => ({ finding, source: installation.source.file }))
    : [];
}

function listTargets({ aims, isWanted }: Draft, only: readonly string[]): Target[] {
  // The step for a package can be one for its parent.
  const namesAround = ({ name, installation }: Installed): string[] => [
    name,
    ...[...(installation?.owner.graph.ancestorsOf(installation.entries) ?? [])].map((node) => node.name),
  ];
  return aims
    .filter(({ obstacle }) => !obstacle || !NOT_TRIED.includes(obstacle.code))
    .filter(
      ({ group: { packages, otherPackages } }) =>
        only.length === 0 ||
        isSelected([...packages, ...otherPackages].flatMap(namesAround), packages[0].ecosystem, only),
    )
    .map(({ group, obstacle }) => {
      const wanted = group.packages
        .flatMap(track)
        .filter(({ finding }) => isWanted(finding.assessment.verdict));
      return { group, obstacle, wanted, failures: [] };
    });
}
