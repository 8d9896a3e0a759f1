import { type Command, Option } from 'commander';
import { type Verdict, VERDICTS } from '../../core/verdict';
import { excludeOption, privateOption, type SharedOptions, sharedOptions } from '../options';

/** The options that `check` and `findings` share. */
export interface ListOptions extends SharedOptions {
  readonly failOn?: Verdict;
  readonly allowUnchecked?: boolean;
  readonly query?: string;
  readonly sarif?: boolean;
}

export function addListOptions(command: Command, failOn?: Verdict): Command {
  return command
    .addOption(
      new Option('--fail-on <verdict>', 'exit with 1 on a finding at this verdict or above')
        .choices(VERDICTS)
        .default(failOn),
    )
    .option('--allow-unchecked', 'do not fail for files that could not be read; they are still listed')
    .option('--query <query>', 'only the findings that match, in the language of the side bar')
    .option('--sarif', 'print SARIF, for code scanning')
    .addOption(excludeOption())
    .addOption(privateOption());
}

export function listOptions(command: Command): ListOptions {
  const options = { ...command.opts<Partial<ListOptions>>(), ...sharedOptions(command) };
  if (options.json && options.sarif) {
    command.error('error: --json and --sarif cannot be used together');
  }
  return options;
}
