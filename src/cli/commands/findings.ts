import type { Command } from 'commander';

export function addFindings(program: Command): void {
  program.command('findings');
}
