import { DEFAULT_SCORING } from '../../src/model/models';
import type { ScanOptions } from '../../src/scan/options';
import { Pipeline } from '../../src/scan/pipeline';
import { optionsForPaths, scanPorts } from '../../src/scan/setUp';
import { reviewForPaths } from '../../src/suppressions/forPaths';

/** A pipeline on this thread. By default it reads reports and ignore files, and no dependency file. */
export function openPipeline(engine, paths: string[], options: Partial<ScanOptions> = {}, onResult?) {
  const reviewIgnoreFiles = () => reviewForPaths(engine, paths, DEFAULT_SCORING);
  return new Pipeline(
    scanPorts(engine, { reviewIgnoreFiles }),
    { ...optionsForPaths(paths), scoring: DEFAULT_SCORING, dependencies: 'off', ...options },
    onResult,
  );
}

/** The merged findings of reports, with no verdict looked up. */
export function loadFindings(engine, paths: string[]) {
  return openPipeline(engine, paths, { isPlainList: true, skipsVerdicts: true }).settled();
}
