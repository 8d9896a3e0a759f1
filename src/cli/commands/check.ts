import type { Command } from 'commander';
import { addListOptions, listOptions } from '../findings/options';
import { DEFAULT_FAIL_ON } from '../../model/policy';
import { resolveOption } from '../options';

const PRIVACY = `
Package names and versions are sent to OSV (api.osv.dev), except for --private ones and the ecosystems
that "cve-lens sync --advisories" has downloaded. With --offline, nothing is sent.`;

export function addCheck(program: Command): void {
  const command = program
    .command('check')
    .description('check dependencies and scanner reports, apply ignore files, and fail on what needs action')
    .argument('[path...]', 'folders, dependency files or reports', ['.'])
    .option('--since <ref>', 'fail only on what is new since the merge base with this branch or commit')
    .option('--all', 'list low-priority findings too, instead of summarizing them')
    .option('--usage', "look for each finding's package in the source code")
    .addOption(resolveOption())
    .addHelpText('after', PRIVACY);
  addListOptions(command, DEFAULT_FAIL_ON).action(async (paths: string[]) => {
    const options = listOptions(command, 'grouped');
    await (await import('../findings/run')).printFindings(paths, options);
  });
}
