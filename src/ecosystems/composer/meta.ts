import type { EcosystemMeta } from '../ecosystem';

export const COMPOSER_META = {
  name: 'Packagist',
  formats: {
    'composer.json': { role: 'manifest', lock: 'composer update --no-install', install: 'composer update' },
    'composer.lock': { role: 'lockfile', manifest: 'composer.json', install: 'composer update' },
  },
} satisfies EcosystemMeta;
