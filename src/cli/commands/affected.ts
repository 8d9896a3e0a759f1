import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { partition } from 'es-toolkit';
import { distinctIds } from '../../model/ids';
import type { RowFormat } from '../affected/rows';
import { excludeOption, maxAgeOption, resolveOption, sharedOptions } from '../options';

const PRIVACY = `
Only the ids are sent to OSV (api.osv.dev). The project's packages are compared on this machine.
Exits 1 if any id affects the project, else 2 if any answer is unknown, else 0.`;

const FORMATS: readonly RowFormat[] = ['table', 'json', 'markdown', 'csv'];

interface OwnOptions {
  readonly in?: string[];
  readonly format?: RowFormat;
  readonly blame?: boolean;
}

export function addAffected(program: Command): void {
  program
    .command('affected')
    .description('check whether vulnerabilities affect this project, and what fixes them')
    .usage('[options] <id...>')
    .argument('[id...]', 'ids, or text that contains them')
    .option('--in <path...>', 'folders, dependency files or reports; each gets its own answer (default: ".")')
    .option('--blame', 'add the commit that brought each version in')
    .addOption(new Option('--format <format>', 'what to print').choices(FORMATS))
    .addOption(maxAgeOption())
    .addOption(resolveOption())
    .addOption(excludeOption())
    .addHelpText('after', PRIVACY)
    .action(async (texts: string[], { in: given = ['.'], format, blame }: OwnOptions, command: Command) => {
      const shared = sharedOptions(command);
      // `--in` takes every word that follows it.
      const [ids, paths] = partition(given, (word) => word !== given[0] && isIdText(word));
      if (texts.length + ids.length === 0) {
        command.error("error: missing required argument 'id'");
      }
      if (shared.json && format && format !== 'json') {
        command.error(`error: --json and --format ${format} cannot be used together`);
      }
      const options = { ...shared, blame, format: format ?? (shared.json ? 'json' : 'table') };
      await (await import('../affected/run')).listImpacts([...texts, ...ids], paths, options);
    });
}

function isIdText(word: string): boolean {
  return !existsSync(word) && (/^[a-z]+-\d{4}-[\w-]+[,;]?$/i.test(word) || distinctIds(word).length > 0);
}
