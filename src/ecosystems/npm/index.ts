import { semver } from '../../versioning/semver';
import type { Ecosystem } from '../ecosystem';
import { NPM_META } from './meta';

export const NPM: Ecosystem = {
  ...NPM_META,
  purlType: 'npm',
  language: 'javascript',
  scannerNames: ['yarn', 'pnpm', 'bun', 'node-pkg'],
  names: { form: /^(@[^\s/@]+\/)?[^\s/@:]+$/, example: '@babel/core' },
  versions: { order: semver, isStrictSemver: true },
  ranges: { syntax: 'operators', bareVersion: 'wildcard', separator: ' ', toSemver: (range) => range },
  readers: async () => (await import('./readers')).NPM_READERS,
  privateRegistries: {
    load: async () => (await import('./privateNames')).findPrivateScopes,
    isDatabaseLarge: true,
    possibleNames: '@*',
  },
  source: async () => (await import('./source')).NPM_SOURCE,
  managers: async () => (await import('./managers')).NPM_MANAGERS,
};
