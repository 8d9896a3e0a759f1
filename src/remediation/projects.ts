import { partition } from 'es-toolkit';
import { kindOfFile } from '../ecosystems/dependencyFiles';
import { loadReaders } from '../ecosystems/readers';
import { diskWithin } from '../workspace/disk';
import { InventoryReader } from '../inventory/inventory';
import { PlanFiles } from '../inventory/planFiles';
import { findProject, type Project } from '../model/inventory';
import { isAcceptedGap, type ProjectStatus } from '../model/project';
import type { Snapshot } from '../scan/snapshot';
import { listDeclarations } from './installation';

/**
 * The scan's projects, and their files as they are now. An edit needs exact offsets, so a project is read
 * again if its manifests were edited or were left out. So is one that only a report names.
 * @param named The files that have findings.
 * @param unsaved Documents that are read in place of their files.
 */
export async function readProjects(
  { options, inventory, parsedFiles: scanned }: Snapshot,
  named: ReadonlySet<string>,
  unsaved: ReadonlyMap<string, string> = new Map(),
): Promise<{ projects: Project[]; files: PlanFiles }> {
  const { roots } = scanned;
  const disk = diskWithin(options.within);
  await loadReaders([...named, ...unsaved.keys()]);
  const files = PlanFiles.open(roots, { texts: unsaved, disk, scanned });
  const listManifests = (file: string): string[] =>
    kindOfFile(file)?.role === 'lockfile' ? files.partnersOf(file) : [];
  const isCurrent = (project: Project): boolean =>
    project.files.every(
      (file) =>
        !unsaved.has(file) &&
        listManifests(file).every((each) => findProject(inventory, each) ?? kindOfFile(each)?.mayBeEmpty),
    ) &&
    listDeclarations(project).every(
      ({ file, requirement }) =>
        !requirement ||
        files.readText(requirement.file ?? file)?.slice(requirement.start, requirement.end) ===
          requirement.value,
    );
  const [kept, stale] = partition(
    inventory.projects,
    (project) => !project.files.some((file) => named.has(file)) || isCurrent(project),
  );
  const unread = [
    ...stale.flatMap((project) => project.files),
    ...[...named].filter((file) => !findProject(inventory, file)),
  ];
  if (unread.length === 0) {
    return { projects: kept, files };
  }
  const texts = new Map([...unsaved.keys()].map((file) => [file, files.readText(file) ?? '']));
  const read = await new InventoryReader(roots, { texts, disk, scanned }).read(
    [...unread, ...unread.flatMap(listManifests)].filter((file) => kindOfFile(file)),
  );
  return { projects: [...read.projects, ...kept], files };
}

/** Whether a trial must ask the project's tool for its packages. A lockfile that is out of date is not replaced, but fixed. */
export function lacksGraph({ completeness, reason, files }: ProjectStatus): boolean {
  return (
    completeness !== 'complete' &&
    !isAcceptedGap(reason) &&
    !files.some((file) => kindOfFile(file)?.role === 'lockfile')
  );
}
