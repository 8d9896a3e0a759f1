import type { Command } from 'commander';
import { excludeOption, maxAgeOption, privateOption, resolveOption, sharedOptions } from '../options';

const PRIVACY = `
Without --vex or --resolve, it opens no connection. With --vex, it sends what "cve-lens check" sends.`;

export function addSbom(program: Command): void {
  program
    .command('sbom')
    .description("print a CycloneDX 1.6 SBOM of a project's packages")
    .argument('[path...]', 'folders or dependency files', ['.'])
    .option('--vex', 'add the findings, and the decisions on them')
    .addOption(resolveOption())
    .addOption(maxAgeOption())
    .addOption(excludeOption())
    .addOption(privateOption())
    .addHelpText('after', PRIVACY)
    .action(async (paths: string[], { vex = false }: { vex?: boolean }, command: Command) => {
      await (await import('../sbom')).printSbom(paths, sharedOptions(command), vex);
    });
}
