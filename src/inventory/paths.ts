import { isDependencyFile } from '../ecosystems/dependencyFiles';
import type { Inventory } from '../model/inventory';
import { privateMatcher } from './privateMatcher';
import { isIncidentalFile, projectSourceTest } from './incidental';
import { findFiles, type FindOptions, type FoundFiles, unsearchedFolders } from '../workspace/findFiles';
import { InventoryReader } from './inventory';
import { type ToolResultOptions, ToolResults } from './resolve/results';
import { findPrivateNames, listRegistryUsers } from './privateNames';

/** The files at or below these paths that the inventory reads. */
export async function findDependencyFiles(
  paths: readonly string[],
  exclude?: readonly string[],
): Promise<FoundFiles> {
  const found = await findFiles(paths, isDependencyFile, { exclude, isIncidental: isIncidentalFile });
  const isSource = projectSourceTest(found.files.map(({ file }) => file));
  return { ...found, files: found.files.filter(({ file, named }) => named || !isSource(file)) };
}

/** The inventory of the files and folders that a command line names. */
export async function inventoryOfPaths(
  paths: readonly string[],
  {
    exclude,
    privatePackages = [],
    home,
    ...tools
  }: FindOptions &
    Partial<Pick<ToolResultOptions, 'home' | 'askTool' | 'maxAgeDays'>> & {
      readonly privatePackages?: readonly string[];
    } = {},
): Promise<Inventory> {
  const found = await findDependencyFiles(paths, exclude);
  const reader = new InventoryReader(paths);
  const results = home === undefined ? undefined : new ToolResults({ ...tools, home, roots: paths });
  const inventory = await reader.read(
    found.files.map(({ file }) => file),
    results?.resolve,
  );
  const { names } = await findPrivateNames(listRegistryUsers(inventory.projects));
  const isPrivate = privateMatcher([...privatePackages, ...names]);
  return {
    ...inventory,
    packages: inventory.packages.map((used) =>
      !used.unchecked && isPrivate(used) ? { ...used, unchecked: 'private' } : used,
    ),
    problems: [...found.problems, ...unsearchedFolders(found, paths), ...inventory.problems],
  };
}
