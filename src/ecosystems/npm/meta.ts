import type { EcosystemMeta } from '../ecosystem';

const LIBRARY_NAME = String.raw`jquery|bootstrap|angular|lodash|underscore|moment|handlebars|vue|purify|vendor|lib`;
const LIBRARY_FOLDER = String.raw`vendors?|libs|third[-_]?party|3rdparty|externals?|static|public|assets|wwwroot|webapp|js|javascripts?|bower_components`;

/** Reading every script would be slow, so it takes a name or a folder that is usual for other people's code. */
const COPIED_SCRIPT = new RegExp(
  String.raw`(?:[.-](?:min|bundle)|\d\.\d+\.\d+[^\\/]{0,30}|[\\/](?:${LIBRARY_NAME})[^\\/]*|[\\/](?:${LIBRARY_FOLDER})(?:[\\/][^\\/]+){1,4})\.[cm]?js$`,
  'i',
);

export const NPM_META = {
  name: 'npm',
  formats: {
    'package.json': {
      role: 'manifest',
      linkedBy: ['lerna.json', 'rush.json'],
      lock: 'npm install',
      install: 'npm install',
    },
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
    'library.min.js': { role: 'lockfile', incidental: COPIED_SCRIPT, isOnePerFolder: true },
  },
  unsupported: {
    lockfiles: ['bun.lockb', 'deno.lock', 'shrinkwrap.yaml'],
    manifests: ['deno.json', 'deno.jsonc'],
    content: { 'deno.json': /"npm:/, 'deno.jsonc': /"npm:/ },
  },
} satisfies EcosystemMeta;
