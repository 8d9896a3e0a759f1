import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { ROOT, tempFolder } from './temp';

export const CLI = path.join(ROOT, 'dist', 'cli.js');

/** Nothing listens here, so a test that names no mirror still reaches no outside host. */
const NO_MIRROR = 'http://127.0.0.1:1';

/** Tests trust no outside certificate, and reading a bundle of them doubles the time that Node takes to start. */
const NOT_INHERITED = /^CVE_LENS_|_proxy$|^NODE_EXTRA_CA_CERTS$/i;

export interface CliOptions {
  /** Another build's cli.js. */
  cli?: string;
  cwd?: string;
  home?: string;
  mirror?: string;
  env?: Record<string, string>;
  nodeFlags?: string[];
}

/** How to start the built command line, apart from the user's own settings and data. */
export function cliProcess(
  args: string[],
  { cli = CLI, cwd, home, mirror = NO_MIRROR, env, nodeFlags = [] }: CliOptions = {},
) {
  const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
  return {
    command: process.execPath,
    args: [...nodeFlags, cli, ...args],
    cwd,
    env: {
      ...Object.fromEntries(inherited),
      ELECTRON_RUN_AS_NODE: '1',
      CVE_LENS_HOME: home ?? tempFolder(),
      CVE_LENS_FEED_MIRROR: mirror,
      ...env,
    },
  };
}

export function spawnCli(given: string[], options?: CliOptions) {
  const { command, args, cwd, env } = cliProcess(given, options);
  return spawn(command, args, { cwd, env });
}

/** Runs the built command line to its end. `json()` parses its output, a value for each line. */
export async function runCli(args: string[], options?: CliOptions) {
  const child = spawnCli(args, options);
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  const json = () => stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
  return { stdout, stderr, status, json };
}

/** Starts `cve-lens serve` on a free port. */
export async function startServe(args: string[], options: CliOptions = {}) {
  const token = options.env?.CVE_LENS_SERVE_TOKEN ?? 'test-token';
  const child = spawnCli(['serve', '--port', '0', ...args], {
    ...options,
    env: { CVE_LENS_SERVE_TOKEN: token, ...options.env },
  });
  const closed = once(child, 'close');
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const [first] = await Promise.race([once(child.stdout, 'data'), closed]);
  const url = /https?:\/\/\S+/.exec(String(first))?.[0];
  if (!url) {
    throw new Error(`serve did not start: ${stderr}`);
  }
  const close = async () => {
    child.kill();
    await closed;
  };
  return { url, token, child, close, stderr: () => stderr };
}
