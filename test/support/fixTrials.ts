import fs from 'node:fs';
import path from 'node:path';
import { advisoryFolder, osvRecord } from './advisories';
import { runCli } from './cli';
import { npmRegistry } from './registries/npm';
import { type Releases, writeAll } from './registries/registry';
import { tempFolder } from './temp';

export const prettyJson = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** Each tool's program, its lockfile, and its install that refuses to change that. */
export const JAVASCRIPT_TOOLS = {
  npm: { lockfile: 'package-lock.json', lock: 'npm install --package-lock-only', frozen: 'npm ci' },
  pnpm: {
    lockfile: 'pnpm-lock.yaml',
    lock: 'pnpm install --lockfile-only',
    frozen: 'pnpm install --frozen-lockfile',
  },
  'yarn 1': { lockfile: 'yarn.lock', lock: 'yarn install', frozen: 'yarn install --frozen-lockfile' },
  'yarn 4': {
    lockfile: 'yarn.lock',
    lock: 'yarn install --mode=update-lockfile',
    frozen: 'yarn install --immutable',
  },
};

export interface TrialProject {
  tool?: keyof typeof JAVASCRIPT_TOOLS;
  /** The root's package.json. */
  manifest: object;
  files?: Record<string, string>;
  /** What the registry has when the project is locked, and what it gets afterwards. */
  locked: Releases;
  later?: Releases;
  /** Each is a package, its events, and perhaps a CVE. The ids are `advisoryId(0)` and so on. */
  advisories: [name: string, events: string, cve?: string][];
  mirror: string;
}

export const advisoryId = (index: number) =>
  `GHSA-2222-3333-${[...index.toString(4).padStart(4, '0')].map((digit) => 'cfgh'[digit]).join('')}`;

/** A project that the real tool has locked against a loopback registry. `runs()` lists the tool's later runs. */
export async function lockedProject({
  tool = 'npm',
  manifest,
  files,
  locked,
  later = {},
  advisories,
  mirror,
}: TrialProject) {
  const registry = await npmRegistry(locked, tool);
  const commands = JAVASCRIPT_TOOLS[tool];
  const cwd = tempFolder({
    'package.json': prettyJson({ name: 'shop', private: true, ...manifest }),
    ...files,
  });
  const run = (line: string) => registry.run(cwd, ...(line.split(' ') as [string]));
  await run(commands.lock);
  fs.rmSync(path.join(cwd, 'node_modules'), { recursive: true, force: true });
  registry.publish(later);

  const [home, scratch, bin] = [tempFolder(), tempFolder(), tempFolder()];
  const [program] = tool.split(' ');
  const log = path.join(bin, 'log');
  writeAll(bin, {
    log: '',
    [program]: `#!/bin/sh\necho "$*" >>'${log}'\nPATH='${registry.env.PATH}' exec ${program} "$@"\n`,
  });
  fs.chmodSync(path.join(bin, program), 0o755);
  const env = {
    ...registry.env,
    PATH: bin + path.delimiter + registry.env.PATH,
    TMPDIR: scratch,
    NODE_DISABLE_COMPILE_CACHE: '1',
  };
  const options = { cwd, home, mirror, env };
  const cli = (...args: string[]) => runCli(args, options);
  const records = advisories.map(([name, events, cve], index) =>
    osvRecord(advisoryId(index), 'npm', name, events, { aliases: cve ? [cve] : [] }),
  );
  await cli('sync', '--advisories', '--from', advisoryFolder({ npm: records }), '--ecosystem', 'npm');
  return {
    registry,
    options,
    cwd,
    scratch,
    run,
    cli,
    fix: (...args: string[]) => cli('fix', '--level', 'unlikely', '--json', ...args),
    read: (file: string) => fs.readFileSync(path.join(cwd, file), 'utf8'),
    runs: () => fs.readFileSync(log, 'utf8').split('\n').filter(Boolean),
    installFrozen: () => run(commands.frozen),
    listFindings: async () =>
      (await cli('check', '--json'))
        .json()
        .map((row) => `${row.affected_package} ${row.version}`)
        .sort(),
  };
}
