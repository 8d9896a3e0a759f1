import { DEFAULT_SCORING } from '../../src/core/models';
import type { PipelineOptions } from '../../src/intel/findings/options';
import { Pipeline } from '../../src/intel/findings/pipeline';
import { optionsForPaths, pipelineContext } from '../../src/intel/findings/setUp';
import { reviewForPaths } from '../../src/intel/suppressions/forPaths';

/** A pipeline on this thread. By default it reads reports and ignore files, and no dependency file. */
export function openPipeline(engine, paths: string[], options: Partial<PipelineOptions> = {}, onResult?) {
  const reviewIgnoreFiles = () => reviewForPaths(engine, paths, DEFAULT_SCORING);
  return new Pipeline(
    pipelineContext(engine, { reviewIgnoreFiles }),
    { ...optionsForPaths(paths), scoring: DEFAULT_SCORING, dependencies: 'off', ...options },
    onResult,
  );
}

/** The merged findings of reports, with no verdict looked up. */
export function loadFindings(engine, paths: string[]) {
  return openPipeline(engine, paths, { isPlainList: true, skipsVerdicts: true }).settled();
}
