import type { Command } from 'commander';

export function addSync(program: Command): void {
  program.command('sync');
}
