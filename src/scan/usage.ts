import { kindOfFile } from '../ecosystems/dependencyFiles';
import type { LocatedFinding } from '../model/findings';
import { findProject, type Inventory, type InventoryPackage } from '../model/inventory';
import { indexBy } from '../base/lists';
import { packageNameKey } from '../ecosystems/names';
import { versionKey } from '../ecosystems/versions';

/** Adds what the inventory knows of each finding's package: how it is used, and whether it is still installed. */
export function withUsage(
  findings: readonly LocatedFinding[],
  inventory: Inventory,
  { findsOutdated }: { findsOutdated: boolean },
): readonly LocatedFinding[] {
  const { packages, files } = inventory;
  const affectedFiles = new Set(findings.map(({ file }) => file));
  const fullyRead = new Set(files.filter(({ status }) => status === 'read').map(({ file }) => file));
  const byName = indexBy(packages, ({ file, ecosystem, name }) =>
    affectedFiles.has(file) ? [`${file}\n${packageNameKey(ecosystem, name)}`] : [],
  );
  return findings.map((located) => {
    const { file, ecosystem, version } = located;
    if (file === null || !located.packageName) {
      return located;
    }
    const installed = byName.get(`${file}\n${packageNameKey(ecosystem, located.packageName)}`) ?? [];
    const used = installed.find(
      (each) =>
        version && each.version && versionKey(ecosystem, each.version) === versionKey(ecosystem, version),
    );
    if (used) {
      return {
        ...located,
        projectName: findProject(inventory, file)?.name,
        usage: { direct: used.direct, dev: used.dev, path: used.path },
      };
    }
    const outdated = findsOutdated && fullyRead.has(file) ? whyOutdated(located, file, installed) : null;
    return outdated ? { ...located, outdated } : located;
  });
}

/**
 * A scanner sees more than a file names, such as the jars inside a jar. So a package's absence counts only
 * in a lockfile that has changed since the scan.
 */
function whyOutdated(
  { origin, line, stale }: LocatedFinding,
  file: string,
  installed: readonly InventoryPackage[],
): string | null {
  const isLockfile = kindOfFile(file)?.role === 'lockfile';
  const versions = [...new Set(installed.map(({ version }) => version))];
  if (origin !== 'project' || line !== null || versions.includes(null)) {
    return null;
  }
  if (versions.length === 0) {
    return isLockfile && stale ? 'The package is no longer installed.' : null;
  }
  return isLockfile || stale ? `The installed version is now ${versions.join(', ')}.` : null;
}
