import { type Command, InvalidArgumentError } from 'commander';
import { excludeOption, sharedOptions } from '../options';
import type { ServeOptions } from '../server/serve';

const DEFAULT_PORT = 8427;

export function addServe(program: Command): void {
  program
    .command('serve')
    .description('host the intelligence API, with the token in CVE_LENS_SERVE_TOKEN or a random one')
    .argument('[path...]', 'scanner reports, or folders with them, whose findings are served')
    .option('--port <n>', 'the port, or 0 for a free one', parsePort, DEFAULT_PORT)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--data <folder>', "a team's own records, findings and saved queries")
    .option('--tls-cert <file>', 'serve HTTPS with this PEM certificate')
    .option('--tls-key <file>', "the certificate's PEM key")
    .addOption(excludeOption())
    .action(async (paths: string[], options: ServeOptions, command: Command) => {
      const { serve } = await import('../server/serve');
      await serve(paths, options, sharedOptions(command));
    });
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) {
    throw new InvalidArgumentError('It must be a number from 0 to 65535.');
  }
  return Number(text);
}
