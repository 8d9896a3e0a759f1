import type { Command } from 'commander';
import { excludeOption, maxAgeOption, repeated, resolveOption, sharedOptions } from '../options';

const PRIVACY = `
Only the ids are sent to OSV (api.osv.dev). The project's packages are compared on this machine.
Exits 1 if any id affects the project, else 2 if any answer is unknown, else 0.`;

export function addAffected(program: Command): void {
  program
    .command('affected')
    .description('check whether vulnerabilities affect this project, and what fixes them')
    .argument('<id...>', 'ids, or text that contains them')
    .option('--in <path>', 'a folder, dependency file or report; can be repeated (default: ".")', repeated)
    .addOption(maxAgeOption())
    .addOption(resolveOption())
    .addOption(excludeOption())
    .addHelpText('after', PRIVACY)
    .action(async (texts: string[], given: { in?: string[] }, command: Command) => {
      const { listImpacts } = await import('../impacts');
      await listImpacts(texts, given.in ?? ['.'], sharedOptions(command));
    });
}
