import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Verdict, VERDICTS } from '../../model/verdict';
import { excludeOption, maxAgeOption, privateOption, type SharedOptions, sharedOptions } from '../options';

const FORMATS = ['table', 'json', 'sarif', 'markdown', 'csv'] as const;
type Format = (typeof FORMATS)[number];

export type OutputFormat = Exclude<Format, 'table'>;

const EXTENSIONS: readonly (readonly [RegExp, OutputFormat])[] = [
  [/\.sarif(\.json)?$/i, 'sarif'],
  [/\.jsonl?$/i, 'json'],
  [/\.(md|markdown)$/i, 'markdown'],
  [/\.csv$/i, 'csv'],
];

export interface Output {
  readonly file: string;
  readonly format: OutputFormat;
}

function addOutput(file: string, earlier: readonly Output[] = []): Output[] {
  const [, format] = EXTENSIONS.find(([pattern]) => pattern.test(file)) ?? [];
  if (!format) {
    throw new InvalidArgumentError('Its name must end in .json, .sarif, .md or .csv.');
  }
  return [...earlier, { file, format }];
}

/** The options of `check` and `findings`. */
export interface ListOptions extends SharedOptions {
  readonly failOn?: Verdict;
  readonly allowUnchecked?: boolean;
  readonly query?: string;
  /** `grouped` is the table of `check`. */
  readonly format: Format | 'grouped';
  readonly output?: readonly Output[];
  readonly omitSuppressed?: boolean;
  /** Only `check` has these three. */
  readonly since?: string;
  readonly all?: boolean;
  readonly usage?: boolean;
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
    .option('--output <file>', 'also write a .json, .sarif, .md or .csv file; can be repeated', addOutput)
    .option('--omit-suppressed', 'leave suppressed findings out of SARIF, as GitHub shows them as open')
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
