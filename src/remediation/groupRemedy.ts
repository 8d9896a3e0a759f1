import { partition } from 'es-toolkit';
import { commandArguments, type FixCommand } from '../model/fixPlan';
import { distinctBy } from '../base/lists';
import type { Dependency } from '../ecosystems/dependency';
import type { PackageGroup, Installed } from './groups';
import { findRoots } from './installation';
import type { PlanFiles } from './planFiles';
import { type Remedy, remedyFor } from './remedy';

/** The direct dependencies that the plan upgrades. */
export type Changes = ReadonlyMap<Dependency, { readonly to: string; readonly size: 'minor' | 'major' }>;

/** These files hold versions for several projects, and are none themselves. */
const SHARED_FORMATS = ['Directory.Packages.props', 'libs.versions.toml'];

/** The edits and commands for all of a group's packages. Undefined if no local file has any of them. */
export function remedyOfGroup(
  { packages }: PackageGroup,
  to: string,
  project: PlanFiles,
  changes: Changes,
): Remedy | undefined {
  const remediesOf = ({ installation, ecosystem, name, version: from, findings }: Installed): Remedy[] => {
    if (!installation?.entries.length) {
      return [];
    }
    const roots = findRoots(installation).map((root) => ({
      ...root,
      change: changes.get(root.dependency)?.size,
    }));
    const upgrade = { ...installation, project, ecosystem, name, from, to, roots };
    return [remedyFor(upgrade, findings[0]?.usage.direct ?? null)];
  };
  const [shared, inProjects] = partition(packages, ({ installation }) =>
    SHARED_FORMATS.includes(installation?.source.content.format ?? ''),
  );
  const manifests = new Set(
    packages.flatMap(({ installation }) => installation?.members ?? []).map(({ manifest }) => manifest.file),
  );
  // A project that gets the package from another one in this step only has to be restored.
  const [followers, owners] = partition(
    inProjects,
    ({ installation }) =>
      installation?.declarations.length === 0 && installation.references.some((file) => manifests.has(file)),
  );
  const own = owners.flatMap(remediesOf);
  const remedies = [...own, ...shared.flatMap(remediesOf)];
  const main = remedies.find(({ action }) => action === 'upgrade') ?? remedies[0];
  if (!main) {
    return undefined;
  }
  const edits = distinctBy(
    remedies.flatMap((each) => each.edits),
    (edit) => JSON.stringify(edit),
  );
  return { ...main, edits, moreCommands: commandsAfter(main, [...own, ...followers.flatMap(remediesOf)]) };
}

function commandsAfter(main: Remedy, others: readonly Remedy[]): FixCommand[] {
  const keyOf = (command: FixCommand): string => [command.folder, ...commandArguments(command)].join('\n');
  const done = new Set(main.command?.together?.map(keyOf));
  const commands = [main, ...others].flatMap(({ command, moreCommands }) => [
    ...(command?.together ?? []),
    ...moreCommands,
  ]);
  return distinctBy(commands, keyOf).filter((command) => !done.has(keyOf(command)));
}
