import type { EcosystemMeta } from '../ecosystem';

export const PUB_META = {
  name: 'Pub',
  formats: {
    'pubspec.yaml': { role: 'manifest', lock: 'dart pub get', install: 'dart pub get' },
    'pubspec.lock': {
      role: 'lockfile',
      manifest: 'pubspec.yaml',
      installFolders: ['.dart_tool'],
      install: 'dart pub get',
    },
  },
} satisfies EcosystemMeta;
