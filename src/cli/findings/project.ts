import { fstatSync } from 'node:fs';
import { once } from 'es-toolkit';
import type { ScanOptions } from '../../scan/options';
import { scan } from '../../scan/pipeline';
import type { Snapshot } from '../../scan/snapshot';
import { optionsForPaths, type ScanServices, scanPorts } from '../../scan/setUp';
import { reviewForPaths } from '../../suppressions/forPaths';
import type { SharedOptions } from '../options';
import { warn } from '../output';
import { withPolicies } from '../policy';
import { tryStat } from '../../workspace/paths';
import type { ListOptions } from './options';
import { withTools } from '../resolve';
import type { ScanPorts } from '../../scan/host';
import { createUsageFinder } from '../../impact/usage/findUsage';

export type ProjectEngine = ScanServices &
  Parameters<typeof reviewForPaths>[0] & { readonly workers: Parameters<typeof createUsageFinder>[0] };

/** Scans the PATHs of a command line. Without overrides, it gives what the editor shows. */
export async function scanProject(
  engine: ProjectEngine,
  paths: readonly string[],
  given: SharedOptions & Pick<ListOptions, 'output'>,
  overrides: Partial<ScanOptions> = {},
  otherVersion?: ScanPorts['otherVersion'],
): Promise<Snapshot> {
  const shared = await withPolicies(given, paths);
  const { exclude, privatePackages, policies, model, likelyThreshold, maxAgeDays } = shared;
  const ports = scanPorts(engine, {
    reviewIgnoreFiles: () => reviewForPaths(engine, paths, { ...shared, within: overrides.within }),
    onSendPackages: once(() =>
      warn('Sending package names and versions to OSV. To avoid it, run "cve-lens sync --advisories".'),
    ),
  });
  const options: ScanOptions = {
    ...optionsForPaths(paths, exclude),
    scoring: { model, likelyThreshold, maxAgeDays },
    dependencies: 'osv',
    privatePackages,
    policies,
    outputFiles: [
      fstatSync(process.stdout.fd),
      ...(given.output ?? []).map(({ file }) => tryStat(file)),
    ].flatMap((stats) => (stats?.isFile() ? { dev: stats.dev, ino: stats.ino } : [])),
    ...overrides,
  };
  const findUsage = createUsageFinder(engine.workers);
  return withTools(paths, shared, (askTool) => scan({ ...ports, askTool, otherVersion, findUsage }, options));
}
