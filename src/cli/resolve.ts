import path from 'node:path';
import { CommanderError } from 'commander';
import { unlessAborted } from '../base/abort';
import type { AskTool } from '../inventory/resolve/results';
import { dataFolder } from '../platform/storage/dataFolder';
import { EXIT } from './exitStatus';
import type { SharedOptions } from './options';
import { displayPath, warn } from './output';
import { withProgress } from './progressBar';

/** With `--resolve`, gives the work a way to run the projects' own tools, and lets Ctrl+C end them. */
export async function withTools<T>(
  paths: readonly string[],
  { resolve, resolvesAnyway }: Pick<SharedOptions, 'resolve' | 'resolvesAnyway'>,
  work: (askTool?: AskTool) => Promise<T>,
): Promise<T> {
  if (!resolve && !resolvesAnyway) {
    return work();
  }
  const { createToolAsker } = await import('../inventory/resolve/ask');
  const result = await withProgress('No file was changed.', ({ signal }) => {
    const ask = createToolAsker({
      home: dataFolder(),
      roots: paths.map((given) => path.resolve(given)),
      signal,
      onStart: ({ tool, folder }) => warn(`Resolving ${displayPath(folder) || '.'} with ${tool}...`),
    });
    const askTool: AskTool = async (project, question) => {
      if (!resolve && !(question === 'graph' && resolvesAnyway?.(project))) {
        return { resolutions: [], problems: [] };
      }
      const outcome = await ask(project, question);
      const lines = outcome.problems.flatMap((problem) => ('lastLines' in problem ? problem.lastLines : []));
      process.stderr.write(lines.map((line) => `  ${line}\n`).join(''));
      return outcome;
    };
    return unlessAborted(work(askTool), signal);
  });
  if (result === undefined) {
    // The cancel has been reported, and this kind of error adds no message.
    throw new CommanderError(EXIT.failed, 'cancelled', 'Cancelled.');
  }
  return result;
}
