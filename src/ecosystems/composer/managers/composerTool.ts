import path from 'node:path';
import * as v from 'valibot';
import { parseOrUndefined } from '../../../base/validate';
import type { ToolCommand } from '../../../workspace/runner/toolRunner';
import type { ToolFiles } from '../../../workspace/runner/toolFiles';
import { lockfileRun, readProjectText, type Resolver } from '../../resolver';
import { satisfiesComposer } from './ranges';
import type { TrialTool } from '../../trialTool';

const FILES: ToolFiles = {
  below: ['composer.json', 'composer.lock', 'auth.json'],
  home: ['.composer/config.json', '.config/composer/config.json'],
  references: { in: ['composer.json'], pattern: String.raw`"url"\s*:\s*"([^":]+)"` },
};

/** Extensions are a matter of the machine that installs. The version of PHP decides which releases fit. */
const FLAGS = [
  '--no-install',
  '--no-scripts',
  '--no-plugins',
  '--no-audit',
  '--no-interaction',
  '--ignore-platform-req=ext-*',
];

const Ranges = v.fallback(v.record(v.string(), v.string()), {});
const Manifest = v.object({ require: Ranges, 'require-dev': Ranges });
const Locked = v.fallback(v.array(v.object({ name: v.string(), version: v.string() })), []);
const Lockfile = v.object({ packages: Locked, 'packages-dev': Locked });

function update(...args: string[]): ToolCommand {
  return { program: 'composer', args: ['update', ...FLAGS, ...args], env: { COMPOSER: undefined } };
}

/** A plain `composer update` would move every package, and so hide the findings on those that are locked. */
function updateOnly(manifestText: string, lockText: string, names: readonly string[] = []): ToolCommand {
  const manifest = v.safeParse(Manifest, parseOrUndefined(manifestText));
  const lockfile = v.safeParse(Lockfile, parseOrUndefined(lockText));
  if (!manifest.success || !lockfile.success) {
    return update();
  }
  const locked = new Map(
    Object.values(lockfile.output)
      .flat()
      .map(({ name, version }) => [name, version]),
  );
  const edited = Object.values(manifest.output)
    .flatMap((ranges) => Object.entries(ranges))
    .filter(([name, range]) => {
      const version = locked.get(name.toLowerCase());
      return (
        name.includes('/') && (!version || (!version.includes('dev') && !satisfiesComposer(range, version)))
      );
    })
    .map(([name]) => name);
  const all = [...new Set([...edited, ...names])];
  return all.length === 0
    ? update('--lock')
    : update(...(edited.length > 0 ? ['--with-dependencies'] : []), '--', ...all);
}

export const resolveWithComposer: Resolver = async (target) => {
  const command = updateOnly(
    await readProjectText(target.manifest),
    await readProjectText(target.folder, 'composer.lock'),
  );
  return lockfileRun(target, 'Composer', FILES, command, 'composer.lock');
};

export const COMPOSER_TRIAL: TrialTool = {
  files: FILES,
  canUpdate: () => true,
  writeRange: (lowest, below) => (below ? `>=${lowest} <${below}` : `>=${lowest}`),
  async lock({ copy, folder }, updates) {
    const read = async (name: string): Promise<string> => (await copy.read(path.join(folder, name))) ?? '';
    const names = updates.map(({ name }) => name);
    await copy.run({
      ...updateOnly(await read('composer.json'), await read('composer.lock'), names),
      folder,
    });
  },
};
