import { fstatSync } from 'node:fs';
import { once } from 'es-toolkit';
import type { PipelineOptions } from '../../scan/options';
import { Pipeline } from '../../scan/pipeline';
import { optionsForPaths, type PipelineEngine, pipelineContext } from '../../scan/setUp';
import { reviewForPaths } from '../../suppressions/forPaths';
import type { SharedOptions } from '../options';
import { warn } from '../output';

export type ProjectEngine = PipelineEngine & Parameters<typeof reviewForPaths>[0];

/** Starts the pipeline on the PATHs of a command line. Without overrides, it gives what the editor shows. */
export function openProject(
  engine: ProjectEngine,
  paths: readonly string[],
  shared: SharedOptions,
  overrides: Partial<PipelineOptions> = {},
): Pipeline {
  const { exclude, privatePackages, model, likelyThreshold } = shared;
  const context = pipelineContext(engine, {
    reviewIgnoreFiles: () => reviewForPaths(engine, paths, { ...shared, within: overrides.within }),
    onSendPackages: once(() =>
      warn('Sending package names and versions to OSV. To avoid it, run "cve-lens sync --advisories".'),
    ),
  });
  return new Pipeline(context, {
    ...optionsForPaths(paths, exclude),
    scoring: { model, likelyThreshold },
    dependencies: 'osv',
    privatePackages,
    outputFile: outputFile(),
    ...overrides,
  });
}

function outputFile(): PipelineOptions['outputFile'] {
  const stats = fstatSync(process.stdout.fd);
  return stats.isFile() ? { dev: stats.dev, ino: stats.ino } : undefined;
}
