import type { Command } from 'commander';
import { oneLine } from '../../core/escape';
import { count } from '../../core/wording';
import { withEngine } from '../engine';
import { excludeOption, sharedOptions } from '../options';
import { EXIT, print, printJson, raiseExitStatus, warn } from '../output';
import { withProgress } from '../progressBar';
import { type AdvisoryOptions, ecosystemOption, runAdvisorySync } from './syncAdvisories';

export function addSync(program: Command): void {
  program
    .command('sync')
    .description('download or update the offline copy of all CVEs, or the advisory database')
    .option(
      '--advisories',
      "download OSV's advisories instead, to check dependencies without sending package names",
    )
    .addOption(ecosystemOption())
    .addOption(excludeOption())
    .option(
      '--from <path>',
      'import instead of downloading: a bulk file (JSON Lines, gzipped or not), or with --advisories a folder that has osv-scanner/ECOSYSTEM/all.zip',
    )
    .action((own: AdvisoryOptions & { advisories?: boolean }, command: Command) => {
      if (own.ecosystem && !own.advisories) {
        command.error('error: --ecosystem needs --advisories');
      }
      return own.advisories
        ? runAdvisorySync({ ...sharedOptions(command), ...own })
        : sync(own.from, command);
    });

  program
    .command('export')
    .description('write the offline copy as a bulk file, for "sync --from" on another machine')
    .argument('<file>', 'gzipped, unless its name ends in .jsonl, .ndjson or .json')
    .action((file: string, _options: unknown, command: Command) => exportTo(file, command));
}

async function sync(from: string | undefined, command: Command): Promise<void> {
  const options = sharedOptions(command);
  const { syncCopy } = await import('../../intel/copy/sync');
  const { describeSync } = await import('../../intel/copy/describe');
  const result = await withEngine(options, (engine) =>
    withProgress('The offline copy was left as it is.', (call) => syncCopy(engine, { ...call, from })),
  );
  if (!result) {
    return;
  }
  const { info, changed, warnings, shortfalls } = result;
  [...warnings, ...shortfalls].forEach((sentence) => warn(sentence));
  await (options.json
    ? printJson({ count: info.count, source: info.source, as_of: new Date(info.asOf).toISOString(), changed })
    : print(oneLine(describeSync(result))));
  if (shortfalls.length > 0) {
    raiseExitStatus(EXIT.failed);
  }
}

async function exportTo(file: string, command: Command): Promise<void> {
  const { exportCopy } = await import('../../intel/copy/export');
  const amount = await withEngine(sharedOptions(command), (engine) =>
    withProgress('Nothing was written.', (call) => exportCopy(engine, file, call)),
  );
  if (amount !== undefined) {
    // The file is the result, and it may be standard output itself.
    warn(`Wrote ${count(amount, 'CVE')} to ${file}.`);
  }
}
