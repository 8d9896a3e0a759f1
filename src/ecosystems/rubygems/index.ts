import { rubyGems } from '../../versioning/rubyGems';
import type { Ecosystem } from '../ecosystem';
import { RUBYGEMS_META } from './meta';

export const RUBYGEMS: Ecosystem = {
  ...RUBYGEMS_META,
  purlType: 'gem',
  language: 'ruby',
  scannerNames: ['gemspec', 'bundler'],
  names: { form: /^[\w.-]+$/, example: 'rails' },
  versions: {
    order: rubyGems,
    // A gem's platform may follow its version.
    inSbom: /^(\d[\w.]*)(?:-[\w-]+)?$/,
  },
  ranges: { syntax: 'operators', separator: null, compatibleOperator: '~>' },
  readers: async () => (await import('./readers')).RUBYGEMS_READERS,
  privateRegistries: { load: async () => (await import('./privateNames')).findPrivateGems },
  managers: async () => (await import('./managers')).RUBYGEMS_MANAGERS,
};
