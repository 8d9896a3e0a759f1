import { type EcosystemSamples, json } from '../sampleTypes';

export const samples: EcosystemSamples = {
  files: {
    'composer.json': {
      file: 'composer.json',
      text: `{ "require": { "php": "^8.2", "ext-json": "*",
  "acme/http": "^5.0|^6.3" },
  "require-dev": { "acme/edge": "dev-main", "acme/lint": "1.2.0" } }`,
      expected: ['2 acme/http ?', '3 acme/edge ?', '3 acme/lint 1.2.0'],
    },
    Composer: {
      file: 'composer.lock',
      text: `{ "packages": [
  { "name": "acme/http", "version": "v6.3.3", "source": {}, "notification-url": "https://example.org/" },
  { "name": "acme/fork", "version": "1.0.0", "source": { "type": "git" } },
  { "name": "acme/ours", "version": "1.0.0", "dist": { "type": "path" } }
], "packages-dev": [{ "name": "acme/edge", "version": "dev-main" }] }`,
      expected: [
        '2 acme/http v6.3.3',
        '3 acme/fork 1.0.0 remote',
        '4 acme/ours 1.0.0 workspace',
        '5 acme/edge dev-main',
      ],
    },
  },
  versions: ['0.9', '1.0.0-alpha1', '1.0.0-RC1', 'v1.0.0', '1.0.0-p1', '1.2.0', '1.10.0'],
  names: { same: [['Acme/Http', 'acme/http']], different: [['acme/http', 'other/http']], invalid: ['http'] },
  packageUrl: ['acme/http', '6.0.0', 'pkg:composer/acme/http@6.0.0'],
  projects: {
    Composer: {
      files: {
        'composer.json': json({ require: { php: '^8', 'acme/web': '^1' } }),
        'composer.lock': json({
          packages: [
            { name: 'acme/base', version: '1.0.12' },
            {
              name: 'acme/web',
              version: '1.0.12',
              dist: { shasum: '0a'.repeat(20) },
              require: { php: '^8', 'acme/base': '^1', 'acme/zip': '^1' },
            },
            { name: 'acme/zip', version: '1.0.12' },
          ],
        }),
      },
      lockfile: 'composer.lock',
    },
  },
};
