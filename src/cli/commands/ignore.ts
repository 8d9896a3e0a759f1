import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  type Decision,
  defaultExpiry,
  EXPIRY_HINT,
  type Justification,
  JUSTIFICATIONS,
  parseExpiry,
} from '../../model/decisions';
import { excludeOption, privateOption, sharedOptions } from '../options';

const NEVER = 'never';

interface OwnOptions {
  readonly reason: string;
  readonly query?: string;
  readonly until?: string;
  readonly package?: string;
  readonly allPackages?: boolean;
  readonly notAffected?: Justification;
  readonly fixPlanned?: boolean;
  readonly author?: string;
}

export function addIgnore(program: Command): void {
  program
    .command('ignore')
    .summary('suppress findings in the ignore file of every scanner that reported them')
    .description(
      'Suppress the findings with these ids, or those that match a query, in the ignore file of every scanner that reported them. ' +
        'It finds them as check does, so package names and versions may be sent to api.osv.dev.',
    )
    .usage('[options] <id...> [path...]')
    .argument(
      '[id...]',
      'any id of each finding, such as a CVE or GHSA id; then reports, dependency files, or folders to search (default: .)',
    )
    .option('--query <query>', 'in place of ids: every counted finding that matches this query', parseText)
    .requiredOption('--reason <text>', 'why it is safe to ignore', parseText)
    .option(
      '--until <date>',
      `the expiry: a date, a number of days, or "${NEVER}" (default: 90 days, or never with --not-affected)`,
      parseUntil,
    )
    .addOption(new Option('--package <name>', 'only the findings of this package').conflicts('allPackages'))
    .option('--all-packages', 'write entries that apply to every package with this id')
    .addOption(
      new Option('--not-affected <justification>', 'also state "not affected" in OpenVEX')
        .choices(JUSTIFICATIONS)
        .conflicts('fixPlanned'),
    )
    .option('--fix-planned', 'record "fix planned" in OpenVEX, instead of "risk accepted"')
    .option('--author <name>', "the author of a new OpenVEX document (default: git's user.name)", parseText)
    .addOption(excludeOption())
    .addOption(privateOption())
    .action(async (words: string[], own: OwnOptions, command: Command) => {
      const { ignore } = await import('../ignore');
      await ignore(
        { words, query: own.query, packageName: own.package, decision: toDecision(own) },
        sharedOptions(command),
      );
    });
}

function toDecision({ reason, until, allPackages, notAffected, fixPlanned, author }: OwnOptions): Decision {
  const expires = until ?? (notAffected ? NEVER : defaultExpiry());
  return {
    resolution: notAffected
      ? { kind: 'not-affected', justification: notAffected }
      : { kind: fixPlanned ? 'fix-planned' : 'risk-accepted' },
    reason,
    expires: expires === NEVER ? null : expires,
    scope: allPackages ? 'all' : 'package',
    author,
  };
}

function parseText(text: string): string {
  if (!text.trim()) {
    throw new InvalidArgumentError('It must not be empty.');
  }
  return text;
}

function parseUntil(text: string): string {
  const until = text === NEVER ? text : parseExpiry(text);
  if (!until) {
    throw new InvalidArgumentError(EXPIRY_HINT);
  }
  return until;
}
