import { type EcosystemSamples, type Sample, json } from '../sampleTypes';

const tarball = (name, version) => `https://registry.example.org/${name}/-/${name}-${version}.tgz`;
const sha512 = `sha512-${'A'.repeat(86)}==`;

/** `web` brings in an old `qs`, beside the project's own. `old` is an alias of `@acme/util`. */
export const PACKAGE_JSON = `{
  "name": "shop",
  "dependencies": {
    "web": "^4.1.0",
    "qs": "6.9.0",
    "old": "npm:@acme/util@~1.0.0",
    "ours": "file:../ours"
  },
  "devDependencies": { "fork": "github:acme/fork" },
  "peerDependencies": { "host": "*" }
}`;

export const NPM_LOCKFILES: Record<string, Sample> = {
  'npm 1': {
    file: 'package-lock.json',
    text: `{ "lockfileVersion": 1, "dependencies": {
  "web": { "version": "4.1.0", "requires": { "qs": "6.7.0" }, "dependencies": {
    "qs": { "version": "6.7.0", "resolved": "${tarball('qs', '6.7.0')}" } } },
  "qs": { "version": "6.9.0" },
  "old": { "version": "npm:@acme/util@1.0.2" },
  "ours": { "version": "file:../ours" },
  "fork": { "version": "github:acme/fork#0a1b" }
} }`,
    expected: [
      '2 web 4.1.0',
      '3 qs 6.7.0',
      '4 qs 6.9.0',
      '5 @acme/util 1.0.2',
      '6 ours ? workspace',
      '7 fork ? remote',
    ],
  },
  'npm 3': {
    file: 'package-lock.json',
    text: `{ "lockfileVersion": 3, "packages": {
  "": ${JSON.stringify(JSON.parse(PACKAGE_JSON))},
  "../ours": { "version": "1.0.0" },
  "node_modules/web": { "version": "4.1.0", "dependencies": { "qs": "6.7.0" } },
  "node_modules/web/node_modules/qs": { "version": "6.7.0", "resolved": "${tarball('qs', '6.7.0')}" },
  "node_modules/qs": { "version": "6.9.0" },
  "node_modules/old": { "name": "@acme/util", "version": "1.0.2" },
  "node_modules/ours": { "resolved": "../ours", "link": true },
  "node_modules/fork": { "version": "2.0.0", "resolved": "git+ssh://git@example.org/acme/fork.git#0a1b" }
} }`,
    expected: [
      '4 web 4.1.0',
      '5 qs 6.7.0',
      '6 qs 6.9.0',
      '7 @acme/util 1.0.2',
      '8 ours ? workspace',
      '9 fork 2.0.0 remote',
    ],
  },
  'Yarn classic': {
    file: 'yarn.lock',
    text: `# yarn lockfile v1

"old@npm:@acme/util@~1.0.0":
  version "1.0.2"
qs@6.7.0, "qs@>=6.5 <6.8":
  version "6.7.0"
qs@6.9.0:
  version "6.9.0"
web@^4.1.0:
  version "4.1.0"
  dependencies:
    qs ">=6.5 <6.8"
"fork@github:acme/fork":
  version "2.0.0"
  dependencies:
    version "^1.0.0"
version@^1.0.0:
  version "1.0.1"
`,
    expected: [
      '3 @acme/util 1.0.2',
      '5 qs 6.7.0',
      '7 qs 6.9.0',
      '9 web 4.1.0',
      '13 fork 2.0.0 remote',
      '17 version 1.0.1',
    ],
  },
  'Yarn Berry': {
    file: 'yarn.lock',
    text: `__metadata:
  version: 8
"old@npm:@acme/util@~1.0.0":
  version: 1.0.2
  resolution: "@acme/util@npm:1.0.2"
"qs@npm:6.7.0, qs@npm:~6.7":
  version: 6.7.0
  resolution: "qs@npm:6.7.0"
"qs@npm:6.9.0":
  version: 6.9.0
  resolution: "qs@npm:6.9.0"
"web@npm:^4.1.0":
  version: 4.1.0
  resolution: "web@npm:4.1.0"
  dependencies:
    qs: "npm:~6.7"
"shop@workspace:.":
  version: 0.0.0-use.local
  resolution: "shop@workspace:."
"fork@github:acme/fork":
  version: 2.0.0
  resolution: "fork@https://example.org/acme/fork.git#commit=0a1b"
`,
    expected: [
      '3 @acme/util 1.0.2',
      '6 qs 6.7.0',
      '9 qs 6.9.0',
      '12 web 4.1.0',
      '17 shop 0.0.0-use.local workspace',
      '20 fork 2.0.0 remote',
    ],
  },
  Bun: {
    file: 'bun.lock',
    text: `{ "lockfileVersion": 1, "workspaces": { "": ${JSON.stringify(JSON.parse(PACKAGE_JSON))} }, "packages": {
  "web": ["web@4.1.0", "", { "dependencies": { "qs": "6.7.0" } }, "sha512-AA=="],
  "web/qs": ["qs@6.7.0", "https://registry.example.org/", {}, "sha512-AA=="],
  "qs": ["qs@6.9.0", "", {}, "sha512-AA=="],
  "old": ["@acme/util@1.0.2", "", {}, "sha512-AA=="],
  "ours": ["ours@file:../ours", {}],
  "fork": ["fork@github:acme/fork#0a1b", {}, "acme-fork-0a1b"],
} }`,
    expected: [
      '2 web 4.1.0',
      '3 qs 6.7.0',
      '4 qs 6.9.0',
      '5 @acme/util 1.0.2',
      '6 ours ? workspace',
      '7 fork ? remote',
    ],
  },
  'pnpm 5': {
    file: 'pnpm-lock.yaml',
    text: `lockfileVersion: 5.4
dependencies:
  web: 4.1.0_@acme+host@1.0.0
  qs: 6.9.0
  old: /@acme/util/1.0.2
packages:
  /@acme/util/1.0.2: {}
  /qs/6.7.0: {}
  /qs/6.9.0: {}
  /web/4.1.0_@acme+host@1.0.0:
    dependencies: {qs: 6.7.0}
  example.org/acme/fork/0a1b: {name: fork, version: 2.0.0}
`,
    expected: ['7 @acme/util 1.0.2', '8 qs 6.7.0', '9 qs 6.9.0', '10 web 4.1.0', '12 fork 2.0.0 remote'],
  },
  'pnpm 6': {
    file: 'pnpm-lock.yaml',
    text: `lockfileVersion: '6.0'
dependencies:
  web: {specifier: ^4.1.0, version: 4.1.0(host@1.0.0)}
  qs: {specifier: 6.9.0, version: 6.9.0}
  old: {version: /@acme/util@1.0.2}
packages:
  /@acme/util@1.0.2: {}
  /qs@6.7.0: {}
  /qs@6.9.0: {}
  /web@4.1.0(host@1.0.0):
    dependencies: {qs: 6.7.0}
  /web@4.1.0(host@2.0.0): {}
  example.org/acme/fork/0a1b: {name: fork, version: 2.0.0}
  mirror.example.org/@acme/far@3.0.0: {name: '@acme/far', version: 3.0.0}
`,
    expected: [
      '7 @acme/util 1.0.2',
      '8 qs 6.7.0',
      '9 qs 6.9.0',
      '10 web 4.1.0',
      '13 fork 2.0.0 remote',
      '14 @acme/far 3.0.0',
    ],
  },
  'pnpm 9': {
    file: 'pnpm-lock.yaml',
    text: `lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      web: {specifier: ^4.1.0, version: 4.1.0(host@1.0.0)}
      qs: {specifier: 6.9.0, version: 6.9.0}
      old: {version: '@acme/util@1.0.2'}
packages:
  '@acme/util@1.0.2': {}
  qs@6.7.0: {}
  qs@6.9.0: {}
  web@4.1.0: {}
  ours@file:../ours: {}
  fork@https://example.org/acme/fork/tar.gz/0a1b: {version: 2.0.0}
snapshots:
  web@4.1.0(host@1.0.0):
    dependencies: {qs: 6.7.0}
`,
    expected: [
      '9 @acme/util 1.0.2',
      '10 qs 6.7.0',
      '11 qs 6.9.0',
      '12 web 4.1.0',
      '13 ours ? workspace',
      '14 fork 2.0.0 remote',
    ],
  },
};

const MANIFEST = json({ name: 'shop', dependencies: { web: '^1.0.0' } });
const NAMES = ['base', 'web', 'zip'];
const blocks = (block) => NAMES.map(block).join('\n');
const needs = (name, indent, range) =>
  name === 'web' ? `${indent}dependencies:\n${indent}  base${range}\n${indent}  zip${range}\n` : '';
const locked = (file, text, more = {}) => ({
  files: { 'package.json': MANIFEST, [file]: text },
  lockfile: file,
  ...more,
});

export const samples: EcosystemSamples = {
  files: {
    ...NPM_LOCKFILES,
    'package.json': {
      file: 'package.json',
      text: PACKAGE_JSON,
      expected: ['4 web ?', '5 qs 6.9.0', '6 @acme/util ?', '7 ours ? workspace', '9 fork ? remote'],
    },
    'pnpm catalogs': {
      file: 'pnpm-workspace.yaml',
      text: `packages: [apps/*]
catalog:
  web: ^4.1.0
catalogs:
  legacy:
    qs: '6.7.0'
`,
      expected: ['3 web ?', '6 qs 6.7.0'],
    },
  },
  versions: ['0.9.0', '1.0.0-alpha', '1.0.0-alpha.1', '1.0.0-rc.1', '1.0.0', '1.2.0', '1.10.0'],
  names: { same: [], different: [['JSONStream', 'jsonstream']], invalid: ['web@1', 'acme/web'] },
  packageUrl: ['@acme/util', '1.0.2', 'pkg:npm/%40acme/util@1.0.2'],
  projects: {
    npm: locked(
      'package-lock.json',
      json({
        lockfileVersion: 3,
        packages: {
          '': JSON.parse(MANIFEST),
          'node_modules/base': { version: '1.0.12' },
          'node_modules/web': {
            version: '1.0.12',
            integrity: sha512,
            dependencies: { base: '^1', zip: '^1' },
          },
          'node_modules/zip': { version: '1.0.12' },
        },
      }),
    ),
    'Yarn classic': locked(
      'yarn.lock',
      '# yarn lockfile v1\n\n\n' +
        blocks(
          (name) =>
            `${name}@^1.0.0:\n  version "1.0.12"\n  resolved "${tarball(name, '1.0.12')}"\n  integrity ${sha512}\n${needs(name, '  ', ' "^1.0.0"')}`,
        ),
      // A package's dependencies come last, and nothing says that it has any, or how many.
      { undetectable: /(==|base "\^1\.0\.0")\s*$/ },
    ),
    'Yarn Berry': locked(
      'yarn.lock',
      '__metadata:\n  version: 8\n\n' +
        blocks(
          (name) =>
            `"${name}@npm:^1.0.0":\n  version: 1.0.12\n  resolution: "${name}@npm:1.0.12"\n${needs(name, '  ', ': "npm:^1.0.0"')}  linkType: hard\n`,
        ),
      { hasHashes: false },
    ),
    'pnpm 9': locked(
      'pnpm-lock.yaml',
      "lockfileVersion: '9.0'\n\nimporters:\n\n  .:\n    dependencies:\n      web:\n        specifier: ^1.0.0\n        version: 1.0.12\n\npackages:\n\n" +
        blocks((name) => `  ${name}@1.0.12:\n    resolution: {integrity: ${sha512}}\n`) +
        '\nsnapshots:\n\n' +
        blocks(
          (name) => `  ${name}@1.0.12:${name === 'web' ? '' : ' {}'}\n${needs(name, '    ', ': 1.0.12')}`,
        ),
    ),
    Bun: locked(
      'bun.lock',
      json({
        lockfileVersion: 1,
        workspaces: { '': JSON.parse(MANIFEST) },
        packages: {
          base: ['base@1.0.12', '', {}, sha512],
          web: ['web@1.0.12', '', { dependencies: { base: '^1', zip: '^1' } }, sha512],
          zip: ['zip@1.0.12', '', {}, sha512],
        },
      }),
    ),
  },
};
