import { once } from 'node:events';
import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import { LensError } from '../../base/errors';
import { oneLine } from '../../base/escape';
import { count } from '../../model/wording';
import { withEngine } from '../engine';
import { chooseExitStatus } from '../exitStatus';
import { excludeOption, sharedOptions } from '../options';
import { print, printJson, warn, warnOfProblem } from '../output';
import { withProgress } from '../progressBar';
import { type AdvisoryOptions, ecosystemOption, runAdvisorySync } from './syncAdvisories';

interface CopyOptions {
  readonly from?: string;
  readonly yes?: boolean;
}

const UNCHANGED = 'The offline copy was left as it is.';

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
    .option(
      '--yes',
      'replace an offline copy from another source without asking, or accept an advisory database that has lost many records',
    )
    .action((own: AdvisoryOptions & CopyOptions & { advisories?: boolean }, command: Command) => {
      if (own.ecosystem && !own.advisories) {
        command.error('error: --ecosystem needs --advisories');
      }
      return own.advisories ? runAdvisorySync({ ...sharedOptions(command), ...own }) : sync(own, command);
    });

  program
    .command('export')
    .description('write the offline copy as a bulk file, for "sync --from" on another machine')
    .argument('<file>', 'gzipped, unless its name ends in .jsonl, .ndjson or .json')
    .action((file: string, _options: unknown, command: Command) => exportTo(file, command));
}

async function sync({ from, yes }: CopyOptions, command: Command): Promise<void> {
  const options = sharedOptions(command);
  const { copyFromOtherSource, syncCopy } = await import('../../cve/copy/sync');
  const { describeReplacement, describeSync } = await import('../../cve/copy/describe');
  const result = await withEngine(options, async (engine) => {
    const other = from === undefined && !engine.offline && copyFromOtherSource(engine);
    if (other) {
      warn(describeReplacement(other, engine.service?.url));
      if (!yes && !(await mayReplace())) {
        throw new LensError('bad-input', `Cancelled. ${UNCHANGED}`);
      }
    }
    return withProgress(UNCHANGED, (call) => syncCopy(engine, { ...call, from }));
  });
  if (!result) {
    return;
  }
  const { info, changed, problems } = result;
  process.exitCode = chooseExitStatus({ problems });
  problems.forEach(warnOfProblem);
  await (options.json
    ? printJson({ count: info.count, source: info.source, as_of: new Date(info.asOf).toISOString(), changed })
    : print(oneLine(describeSync(result))));
}

/** Without a terminal nobody can answer, and a scheduled sync must go on. */
async function mayReplace(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    return true;
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    // Ctrl+C and Ctrl+D close it without an answer.
    const answer = await Promise.race([
      terminal.question('Replace it? [y/N] '),
      once(terminal, 'close').then(() => ''),
    ]).catch(() => '');
    return /^y(es)?$/i.test(answer.trim());
  } finally {
    terminal.close();
  }
}

async function exportTo(file: string, command: Command): Promise<void> {
  const { exportCopy } = await import('../../cve/copy/export');
  const amount = await withEngine(sharedOptions(command), (engine) =>
    withProgress('Nothing was written.', (call) => exportCopy(engine, file, call)),
  );
  if (amount !== undefined) {
    // The file is the result, and it may be standard output itself.
    warn(`Wrote ${count(amount, 'CVE')} to ${file}.`);
  }
}
