import { composerOrder } from '../../versioning/composer';
import type { Ecosystem } from '../ecosystem';
import { COMPOSER_META } from './meta';

export const COMPOSER: Ecosystem = {
  ...COMPOSER_META,
  purlType: 'composer',
  language: 'php',
  scannerNames: ['composer-vendor', 'php-composer'],
  names: { form: /^[\w.-]+\/[\w.-]+$/, example: 'symfony/console', key: (name) => name.toLowerCase() },
  versions: { order: composerOrder },
  ranges: { syntax: 'operators', isTildeLoose: true },
  readers: async () => (await import('./readers')).COMPOSER_READERS,
  privateRegistries: { load: async () => (await import('./privateNames')).findPrivateComposerNames },
  managers: async () => (await import('./managers')).COMPOSER_MANAGERS,
};
