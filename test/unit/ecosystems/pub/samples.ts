import type { EcosystemSamples } from '../sampleTypes';

export const hosted = (
  name: string,
  use: string,
  version = '1.0.12',
  url = 'https://pub.example.org',
) => `  ${name}:
    dependency: "${use}"
    description:
      name: ${name}
      sha256: "${'ab'.repeat(32)}"
      url: "${url}"
    source: hosted
    version: "${version}"
`;

export const pubspecLock = (...packages: string[]) =>
  `packages:\n${packages.join('')}sdks:\n  dart: ">=3.6.0 <4.0.0"\n`;

export const samples: EcosystemSamples = {
  files: {
    'pubspec.yaml': {
      file: 'pubspec.yaml',
      text: `name: viewer
dependencies:
  archive: ^3.3.0
  exact: 1.2.3+4
  open:
  flutter: { sdk: flutter }
  ours: { path: ../ours }
  fork: { git: "https://git.example.org/fork.git" }
  inner: { hosted: "https://pub.example.com", version: ">=1.0.0 <2.0.0" }
dev_dependencies:
  lints: any`,
      expected: [
        '3 archive ?',
        '4 exact 1.2.3+4',
        '5 open ?',
        '6 flutter ? workspace',
        '7 ours ? workspace',
        '8 fork ? remote',
        '9 inner ?',
        '11 lints ?',
      ],
    },
    Pub: {
      file: 'pubspec.lock',
      text: pubspecLock(
        '  flutter: { description: flutter, source: sdk, version: "0.0.0" }\n',
        '  fork: { description: { url: "https://git.example.org/fork.git" }, source: git, version: "1.0.0" }\n',
        '  ours: { description: { path: ../ours }, source: path, version: "0.1.0" }\n',
        '  old: { description: old, source: hosted, version: "0.9.1+2" }\n',
        hosted('archive', 'direct main', '3.3.7'),
      ),
      expected: [
        '2 flutter 0.0.0 workspace',
        '3 fork 1.0.0 remote',
        '4 ours 0.1.0 workspace',
        '5 old 0.9.1+2',
        '6 archive 3.3.7',
      ],
    },
  },
  versions: [
    '0.9.0',
    '1.0.0-dev.1',
    '1.0.0-dev.1+1',
    '1.0.0',
    '1.0.0+1',
    '1.0.0+10',
    '1.0.1-rc',
    '1.0.1',
    '1.10.0',
  ],
  names: { same: [], different: [['http', 'http2']], invalid: ['a-b', '1a'] },
  packageUrl: ['archive', '3.3.7', 'pkg:pub/archive@3.3.7'],
  projects: {
    Pub: {
      lockfile: 'pubspec.lock',
      hasEdges: false,
      files: {
        'pubspec.yaml': 'name: app\ndependencies:\n  web: ^1.0.0\n',
        'pubspec.lock': pubspecLock(
          hosted('base', 'transitive'),
          hosted('web', 'direct main'),
          hosted('zip', 'transitive'),
        ),
      },
    },
  },
};
