import { semver } from '../../versioning/semver';
import type { Ecosystem } from '../ecosystem';
import { CARGO_META } from './meta';

export const CARGO: Ecosystem = {
  ...CARGO_META,
  purlType: 'cargo',
  language: 'rust',
  scannerNames: ['rust-crate', 'rustbinary'],
  names: { form: /^[\w-]+$/, example: 'serde', key: (name) => name.toLowerCase().replaceAll('_', '-') },
  versions: { order: semver, isStrictSemver: true },
  ranges: {
    syntax: 'operators',
    bareVersion: 'caret',
    toSemver: (range) => range.replace(/^\d/, '^$&').replaceAll(',', ' '),
  },
  readers: async () => (await import('./readers')).CARGO_READERS,
  privateRegistries: { load: async () => (await import('./privateNames')).findPrivateCrates },
  source: async () => (await import('./source')).CARGO_SOURCE,
  advisoriesNameCode: true,
  managers: async () => (await import('./managers')).CARGO_MANAGERS,
};
