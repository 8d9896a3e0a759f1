import { type Command, Option } from 'commander';
import { type Verdict, VERDICTS } from '../../model/verdict';
import { excludeOption, maxAgeOption, privateOption, type SharedOptions, sharedOptions } from '../options';

const FORMATS = ['table', 'json', 'sarif', 'markdown', 'csv'] as const;
type Format = (typeof FORMATS)[number];

/** The options of `check` and `findings`. */
export interface ListOptions extends SharedOptions {
  readonly failOn?: Verdict;
  readonly allowUnchecked?: boolean;
  readonly query?: string;
  /** `grouped` is the table of `check`. */
  readonly format: Format | 'grouped';
  /** Only `check` has these two. */
  readonly since?: string;
  readonly all?: boolean;
}

export function addListOptions(command: Command, failOn?: Verdict): Command {
  const byDefault = failOn ? ` (default: the policy file's, or "${failOn}")` : '';
  return command
    .addOption(
      new Option(
        '--fail-on <verdict>',
        `exit with 1 on a finding at this verdict or above${byDefault}`,
      ).choices(VERDICTS),
    )
    .option('--allow-unchecked', 'do not fail for files that could not be read; they are still listed')
    .option('--query <query>', 'only the findings that match, in the query language of the Findings view')
    .addOption(new Option('--format <format>', 'what to print; a table by default').choices(FORMATS))
    .option('--sarif', 'the same as --format sarif, for code scanning')
    .addOption(maxAgeOption())
    .addOption(excludeOption())
    .addOption(privateOption());
}

/** @param table What the command prints for `--format table`. */
export function listOptions(command: Command, table: 'table' | 'grouped'): ListOptions {
  const shared = sharedOptions(command);
  const { sarif, format, ...own } = command.opts<
    Omit<ListOptions, 'format'> & { format?: Format; sarif?: boolean }
  >();
  const [chosen = 'table', other] = new Set<Format>([
    ...(shared.json ? (['json'] as const) : []),
    ...(sarif ? (['sarif'] as const) : []),
    ...(format ? [format] : []),
  ]);
  if (other) {
    command.error(
      `error: --${chosen} and ${other === format ? '--format ' : '--'}${other} cannot be used together`,
    );
  }
  return { ...own, ...shared, format: chosen === 'table' ? table : chosen };
}
