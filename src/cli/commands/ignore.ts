import { type Command, InvalidArgumentError, Option } from 'commander';
import { EXPIRY_HINT, JUSTIFICATIONS, NEVER, parseExpiry } from '../../model/decisions';
import type { IgnoreOptions } from '../ignore';
import { excludeOption, privateOption, sharedOptions } from '../options';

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
      `the expiry: a date, a number of days, or "${NEVER}" (default: 90 days, or never with --not-affected; at most the policy's maxDays)`,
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
    .action(async (words: string[], own: IgnoreOptions, command: Command) => {
      await (await import('../ignore')).ignore(words, own, sharedOptions(command));
    });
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
