import type { EcosystemMeta } from '../ecosystem';

export const NPM_META = {
  name: 'npm',
  formats: {
    'package.json': { role: 'manifest', lock: 'npm install', install: 'npm install' },
    'package-lock.json': { role: 'lockfile', manifest: 'package.json', install: 'npm install' },
    'npm-shrinkwrap.json': { role: 'lockfile', manifest: 'package.json', install: 'npm install' },
    'yarn.lock': {
      role: 'lockfile',
      isKeyedByRange: true,
      manifest: 'package.json',
      install: 'yarn install',
    },
    'pnpm-lock.yaml': {
      role: 'lockfile',
      manifest: 'package.json',
      catalog: 'pnpm-workspace.yaml',
      install: 'pnpm install',
    },
    'pnpm-workspace.yaml': { role: 'manifest', isShared: true, mayBeEmpty: true, install: 'pnpm install' },
    'bun.lock': { role: 'lockfile', manifest: 'package.json', install: 'bun install' },
  },
  unsupported: { lockfiles: ['bun.lockb', 'deno.lock', 'shrinkwrap.yaml'] },
} satisfies EcosystemMeta;
