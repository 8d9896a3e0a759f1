import type { Readers } from '../ecosystem';
import { readBunLock } from './bunLock';
import type { NPM_META } from './meta';
import { readCopiedScript } from './copiedScript';
import { readPackageJson } from './packageJson';
import { readPackageLock } from './packageLock';
import { readPnpmLock } from './pnpmLock';
import { readPnpmWorkspace } from './pnpmWorkspace';
import { readYarnLock } from './yarnLock';

export const NPM_READERS: Readers<typeof NPM_META> = {
  'package.json': readPackageJson,
  'package-lock.json': readPackageLock,
  'npm-shrinkwrap.json': readPackageLock,
  'yarn.lock': readYarnLock,
  'pnpm-lock.yaml': readPnpmLock,
  'pnpm-workspace.yaml': readPnpmWorkspace,
  'bun.lock': readBunLock,
  'library.min.js': readCopiedScript,
};
