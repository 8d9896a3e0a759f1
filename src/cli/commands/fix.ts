import { type Command, Option } from 'commander';
import { VERDICTS } from '../../model/verdict';
import type { FixOptions } from '../fix/run';
import {
  excludeOption,
  maxAgeOption,
  privateOption,
  repeated,
  resolveOption,
  sharedOptions,
  type SharedOptions,
} from '../options';

export function addFix(program: Command): void {
  program
    .command('fix')
    .description('plan the fewest upgrades that clear the findings; runs a package manager only when asked')
    .argument('[path...]', 'folders, dependency files or reports', ['.'])
    .addOption(
      new Option('--level <verdict>', 'plan for the findings at this verdict or above')
        .choices(VERDICTS)
        .default('likely'),
    )
    .option('--write', 'edit the manifests; run the printed commands to update the lockfiles')
    .addOption(
      new Option('--verify', "try the plan in a scratch copy; runs the project's package manager").conflicts(
        'write',
      ),
    )
    .addOption(
      new Option('--apply', 'verify the plan, then write the manifests and lockfiles of the trial').conflicts(
        'write',
      ),
    )
    .option('--major', 'with --verify or --apply, also take the major upgrades')
    .option('--only <package>', 'only the steps that change or fix this package; can be repeated', repeated)
    .addOption(maxAgeOption())
    .addOption(resolveOption())
    .addOption(excludeOption())
    .addOption(privateOption())
    .action(async (paths: string[], own: Omit<FixOptions, keyof SharedOptions>, command: Command) => {
      if (own.major && !own.verify && !own.apply) {
        command.error('error: option --major needs --verify or --apply');
      }
      const { fix } = await import('../fix/run');
      await fix(paths, { ...own, ...sharedOptions(command) });
    });
}
