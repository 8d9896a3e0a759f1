import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { program } from './programs';
import { sharedPath } from './shared';

/** The real lockfiles, by their paths below `data/lockfiles`. */
export function realLockfiles() {
  const folder = sharedPath('data', 'lockfiles');
  return fs
    .readdirSync(folder, { recursive: true })
    .map((name) => ({ name, file: path.join(folder, name) }))
    .filter(({ file }) => fs.statSync(file).isFile());
}

/** The packages that OSV-Scanner finds in a lockfile, each with its advisories from the real zip files. */
export function runOsvScanner(lockfile: string) {
  const flags = '--offline --no-resolve --no-call-analysis=all --all-packages --format json'.split(' ');
  const { stdout } = spawnSync(program('osv-scanner'), ['scan', 'source', ...flags, '-L', lockfile], {
    env: { OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY: sharedPath('data', 'advisories') },
    maxBuffer: 2 ** 28,
  });
  return JSON.parse(stdout).results.flatMap(({ packages }) => packages);
}
