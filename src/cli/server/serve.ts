import path from 'node:path';
import { errorMessage, LensError } from '../../base/errors';
import { type Problem, isFailure } from '../../model/problems';
import { PolledPipeline } from '../../engine/thread/polledPipeline';
import { optionsForPaths, type ScanServices, scanPorts } from '../../scan/setUp';
import { readDataFolder, type TeamData } from '../../service/local/dataFolder';
import type { FindingsLoader } from '../../service/local/localFindings';
import { LocalSource } from '../../service/local/localSource';
import { ServedFindings } from './servedFindings';
import { withEngine } from '../engine';
import type { SharedOptions } from '../options';
import { print, warn, warnOfProblem } from '../output';
import { chooseToken } from './access';
import { createListener } from './app';
import { ServedBulkFile } from './bulkFile';
import { listen, type ListenOptions } from './listen';
import { withPolicies } from '../policy';

export interface ServeOptions extends ListenOptions {
  readonly data?: string;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const MAX_PROBLEMS_SHOWN = 20;

/** Resolves once a signal has stopped the server. */
export async function serve(paths: string[], options: ServeOptions, given: SharedOptions): Promise<void> {
  const readPolicy = (): Promise<SharedOptions> => withPolicies(given, paths.length > 0 ? paths : ['.']);
  const shared = await readPolicy();
  // Each call reads the policy again. The cause of a failure is for the server's operator.
  const loadOptions = (): Promise<SharedOptions> =>
    readPolicy().catch((error: unknown) => {
      warn(errorMessage(error));
      throw new LensError('unreachable', "The server's policy file cannot be used.");
    });
  const { token, isRandom } = chooseToken(process.env.CVE_LENS_SERVE_TOKEN);
  const data = options.data === undefined ? undefined : await loadData(options.data);
  await withEngine(
    shared,
    async (engine) => {
      const findings = paths.length > 0 ? await loadReports(engine, paths, loadOptions) : undefined;
      const source = new LocalSource(engine, { data, findings, loadScoring: loadOptions });
      const bulkFile = new ServedBulkFile(source, engine);
      const listener = createListener({ source, token: Buffer.from(token), bulkFile });
      const server = await listen(listener, options);
      const stopped = stopSignal();
      await print(isRandom ? `${server.url}\nToken: ${token}` : server.url);
      await stopped;
      await server.close();
      await bulkFile.close();
    },
    // A server never asks another, which could be itself. It lives on, so old data is refreshed in the background.
    { connection: undefined, lookUp: {} },
  );
}

/** A folder with a bad line is not served: what is missing from it would read as "nothing found". */
async function loadData(folder: string): Promise<TeamData> {
  const { data, problems } = await readDataFolder(folder);
  printWarnings(problems);
  const errors = problems.filter(isFailure).length;
  if (errors > 0) {
    throw new LensError(
      'bad-input',
      `The server was not started. Fix the ${errors === 1 ? 'error' : `${errors} errors`} in the data folder.`,
    );
  }
  return data;
}

/** A folder's reports may come later, but a PATH that can't be read is a mistake. */
async function loadReports(
  engine: ScanServices & { readonly workers: { readonly script: string } },
  paths: string[],
  loadOptions: () => Promise<SharedOptions>,
): Promise<FindingsLoader> {
  const pipeline = new PolledPipeline(
    scanPorts(engine),
    async () => {
      const shared = await loadOptions();
      return {
        ...optionsForPaths(paths, shared.exclude),
        scoring: shared,
        dependencies: 'off',
        isPlainList: true,
        skipsVerdicts: true,
      };
    },
    { workerScript: engine.workers.script, signal: engine.signal },
  );
  const reports = new ServedFindings(pipeline, printWarnings);
  const { problems } = await reports.current();
  const named = paths.map((given) => path.resolve(given));
  if (problems.some((problem) => isFailure(problem) && named.includes(problem.file ?? ''))) {
    throw new LensError('bad-input', 'The server was not started, as a PATH could not be read.');
  }
  return (options) => reports.load(options);
}

function printWarnings(problems: readonly Problem[]): void {
  problems.slice(0, MAX_PROBLEMS_SHOWN).forEach(warnOfProblem);
  if (problems.length > MAX_PROBLEMS_SHOWN) {
    warn(`And ${problems.length - MAX_PROBLEMS_SHOWN} more.`);
  }
}

/** Only the first is caught, so a second one ends the process at once. */
function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      STOP_SIGNALS.forEach((signal) => process.off(signal, stop));
      resolve();
    };
    STOP_SIGNALS.forEach((signal) => process.on(signal, stop));
  });
}
