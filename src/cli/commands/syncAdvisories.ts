import { InvalidArgumentError, Option } from 'commander';
import { LensError } from '../../base/errors';
import { ECOSYSTEM_NAMES } from '../../ecosystems';
import type { EcosystemName } from '../../model/findings';
import { formatDay } from '../../base/time';
import { count } from '../../model/wording';
import { withEngine } from '../engine';
import type { SharedOptions } from '../options';
import { print, printJson } from '../output';
import { withProgress } from '../progressBar';
import type { JobRunner } from '../../platform/threads/workers';
import { withPolicies } from '../policy';
import type { advisoryJobs } from '../../advisories/sync/jobs';

export interface AdvisoryOptions {
  readonly from?: string;
  readonly yes?: boolean;
  readonly ecosystem?: readonly EcosystemName[];
}

export function ecosystemOption(): Option {
  const help = 'with --advisories: this ecosystem instead of those that the project uses; can be repeated';
  return new Option('--ecosystem <name>', help).argParser((name, earlier: EcosystemName[] | undefined) => {
    const ecosystem = ECOSYSTEM_NAMES.find((known) => known.toLowerCase() === name.toLowerCase());
    if (!ecosystem) {
      throw new InvalidArgumentError(`It must be one of ${ECOSYSTEM_NAMES.join(', ')}.`);
    }
    return [...new Set([...(earlier ?? []), ecosystem])];
  });
}

export async function runAdvisorySync(options: SharedOptions & AdvisoryOptions): Promise<void> {
  const { syncAdvisories } = await import('../../advisories/sync/sync');
  const synced = await withEngine(options, (engine) =>
    withProgress('The advisory database was left as it is.', async (call) =>
      syncAdvisories(engine, await chooseEcosystems(engine, await withPolicies(options, ['.'])), {
        ...call,
        from: options.from,
        allowsLoss: options.yes,
      }),
    ),
  );
  for (const { ecosystem, count: amount, asOf, changed } of synced ?? []) {
    await (options.json
      ? printJson({ ecosystem, count: amount, as_of: new Date(asOf).toISOString(), changed })
      : print(
          `${ecosystem}: ${count(amount, 'advisory', 'advisories')}, as of ${formatDay(asOf)}${changed ? '' : ' (no changes)'}`,
        ));
  }
}

async function chooseEcosystems(
  { workers }: { readonly workers: JobRunner<typeof advisoryJobs> },
  { from, ecosystem: named, exclude }: SharedOptions & AdvisoryOptions,
): Promise<readonly EcosystemName[]> {
  if (from !== undefined) {
    return (await import('../../advisories/sync/importFolder')).ecosystemsToImport(from, named);
  }
  const ecosystems = named ?? (await workers.run('findEcosystems', [{ path: process.cwd(), exclude }]));
  if (ecosystems.length === 0) {
    throw new LensError(
      'bad-input',
      'This folder has no dependency file that CVE Lens reads. Name an ecosystem with --ecosystem.',
    );
  }
  return ecosystems;
}
