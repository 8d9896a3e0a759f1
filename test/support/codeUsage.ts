import path from 'node:path';
import { createUsageFinder } from '../../src/impact/usage/findUsage';
import { openPipeline } from './pipeline';
import { npmLockfile } from './scans';

/** A package.json with these direct dependencies, and its lockfile. Each package is `[version, ...needs]`. */
export function npmProject(direct: string[], locked: Record<string, string[]> = {}, more = {}) {
  const manifest = JSON.stringify({
    dependencies: Object.fromEntries(direct.map((name) => [name, '*'])),
    ...more,
  });
  const all = { ...Object.fromEntries(direct.map((name) => [name, ['1.0.0']])), ...locked };
  return { 'package.json': manifest, 'package-lock.json': npmLockfile(manifest, all) };
}

/** Reads a folder's projects, and gives a function that asks for the usage of the package `name` or `name@version`. */
export async function openUsage(engine, folder: string, options = {}, workers = engine.workers) {
  const snapshot = await openPipeline(engine, [folder], { dependencies: 'list', ...options }).settled();
  const find = createUsageFinder(workers);
  return async (wanted: string, affectedCode = [], changed: string[] = []) => {
    const { file, name, version } = snapshot.inventory.packages.find((each) =>
      [each.name, `${each.name}@${each.version}`].includes(wanted),
    );
    const places = changed.map((each) => path.join(folder, each));
    const [usage] = await find(snapshot, [{ file, name, version, affectedCode }], places);
    return usage;
  };
}
