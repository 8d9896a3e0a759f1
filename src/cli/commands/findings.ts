import type { Command } from 'commander';
import { addListOptions, listOptions } from '../findings/options';

export function addFindings(program: Command): void {
  const command = program
    .command('findings')
    .description('list the findings in scanner reports, worst first; ignore files do not apply')
    .argument('[path...]', 'reports, or folders to search for them', ['.'])
    .option(
      '--osv',
      'also check lockfiles against OSV; this sends package names and versions to api.osv.dev',
    );
  addListOptions(command).action(async (paths: string[], { osv }: { osv?: boolean }) => {
    const options = listOptions(command, 'table');
    const { printFindings: listFindings } = await import('../findings/run');
    await listFindings(paths, options, { isPlainList: true, dependencies: osv ? 'osv' : 'off' });
  });
}
