import { semver } from '../../versioning/semver';
import type { Ecosystem } from '../ecosystem';
import { HEX_META } from './meta';

export const HEX: Ecosystem = {
  ...HEX_META,
  purlType: 'hex',
  language: 'elixir',
  scannerNames: ['mix'],
  names: { form: /^[a-z]\w*$/, example: 'plug' },
  versions: { order: semver, isStrictSemver: true },
  ranges: { syntax: 'operators', separator: ' and ', compatibleOperator: '~>' },
  readers: async () => (await import('./readers')).HEX_READERS,
  privateRegistries: { load: async () => (await import('./readers')).findPrivateHexNames },
  managers: async () => (await import('./managers')).HEX_MANAGERS,
};
