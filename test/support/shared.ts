import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from './temp';

/** A path in the real data that lies beside the checkout. */
export function sharedPath(...parts: string[]) {
  const file = path.join(ROOT, '..', 'shared', ...parts);
  if (!fs.existsSync(file)) {
    throw new Error(`This needs the real data at ${file}.`);
  }
  return file;
}

/** Serves the real feed data on loopback. It takes a few seconds to start. */
export async function startRealMirror(...args: string[]) {
  const child = spawn('python3', [sharedPath('tools', 'feed_mirror.py'), ...args], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const closed = once(child, 'close');
  process.once('exit', () => child.kill());
  const [first] = await Promise.race([once(child.stdout, 'data'), closed]);
  const url = String(first).trim();
  if (!url.startsWith('http')) {
    throw new Error('The feed mirror did not start.');
  }
  return {
    url,
    requests: async (): Promise<{ path: string; status: number; authorization: boolean }[]> =>
      (await fetch(`${url}/_requests`)).json(),
    async close() {
      child.kill();
      await closed;
    },
  };
}

let common: ReturnType<typeof startRealMirror> | undefined;

/** One mirror for all the tests of a process. Don't close it. */
export function realMirror() {
  return (common ??= startRealMirror());
}
