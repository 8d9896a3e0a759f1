import type { Command } from 'commander';

export function addSearch(program: Command): void {
  program.command('search');
}
