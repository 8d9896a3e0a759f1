import { type Command, Option } from 'commander';
import { type Verdict, VERDICTS } from '../../model/verdict';
import {
  excludeOption,
  maxAgeOption,
  privateOption,
  repeated,
  resolveOption,
  sharedOptions,
} from '../options';

export function addFix(program: Command): void {
  program
    .command('fix')
    .description('plan the fewest upgrades that clear the findings; runs no package manager')
    .argument('[path...]', 'folders, dependency files or reports', ['.'])
    .addOption(
      new Option('--level <verdict>', 'plan for the findings at this verdict or above')
        .choices(VERDICTS)
        .default('likely'),
    )
    .option('--write', 'edit the manifests; run the printed commands to update the lockfiles')
    .option('--only <package>', 'only the steps that change or fix this package; can be repeated', repeated)
    .addOption(maxAgeOption())
    .addOption(resolveOption())
    .addOption(excludeOption())
    .addOption(privateOption())
    .action(async (paths: string[], own: { level: Verdict; write?: boolean }, command: Command) => {
      const { fix } = await import('../fix/run');
      await fix(paths, { ...own, ...sharedOptions(command) });
    });
}
