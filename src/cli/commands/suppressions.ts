import type { Command } from 'commander';

export function addSuppressions(program: Command): void {
  program.command('suppressions');
}
