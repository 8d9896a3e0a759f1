import type { Command } from 'commander';
import { excludeOption, privateOption, sharedOptions } from '../options';

export function addMcp(program: Command): void {
  program
    .command('mcp')
    .description('serve read-only tools to a coding agent, with MCP on standard input and output')
    .argument('[path...]', 'the folders and files that the tools may read', ['.'])
    .option('--osv', "send the project's package names and versions to OSV, where there is no local database")
    .addOption(excludeOption())
    .addOption(privateOption())
    .action(async (paths: string[], { osv = false }: { osv?: boolean }, command: Command) => {
      const { serveMcp } = await import('../mcp/server');
      await serveMcp(paths, { ...sharedOptions(command), osv });
    });
}
