import { type EcosystemSamples, json } from '../sampleTypes';

export const url = (name: string) => `https://git.example.org/net/${name}.git`;
export const manifest = (...dependencies: string[]) =>
  `let package = Package(name: "App", dependencies: [\n${dependencies.map((each) => `  ${each},\n`).join('')}])\n`;
const pin = (identity: string) => ({
  identity,
  kind: 'remoteSourceControl',
  location: url(identity),
  state: { revision: '2dc9', version: '1.0.12' },
});

export const samples: EcosystemSamples = {
  files: {
    'Package.swift': {
      file: 'Package.swift',
      text: manifest(
        `.package(url: "${url('frames')}", from: "1.19.0")`,
        `.package(name: "Zip", url: "ssh://git@git.example.org/files/Zip.git", .exact("0.9.1"))`,
        `// .package(url: "${url('gone')}", from: "1.0.0")`,
        `.package(url: "${url('edge')}", branch: "1.2")`,
        `/* an old spelling */ .package(url: "${url('tls')}", .upToNextMinor(from: "2.1.0"))`,
        '.package(path: "../Ours")',
      ),
      expected: [
        '2 git.example.org/net/frames ?',
        '3 git.example.org/files/Zip 0.9.1',
        '5 git.example.org/net/edge ?',
        '6 git.example.org/net/tls ?',
      ],
    },
    'Package.resolved 1': {
      file: 'Package.resolved',
      text: `{ "object": { "pins": [
  { "package": "Frames", "repositoryURL": "${url('frames')}", "state": { "branch": null, "version": "1.19.1" } },
  { "package": "Edge", "repositoryURL": "${url('edge')}", "state": { "branch": "main", "version": null } }
] }, "version": 1 }`,
      expected: ['2 git.example.org/net/frames 1.19.1', '3 git.example.org/net/edge ?'],
    },
    'Package.resolved 3': {
      file: 'Package.resolved',
      text: `{ "originHash": "cded", "pins": [
  { "identity": "frames", "location": "https://git.example.org/net/frames", "state": { "version": "1.19.1" } },
  { "identity": "acme.inner", "kind": "registry", "location": "", "state": { "version": "1.0.0" } }
], "version": 3 }`,
      expected: ['2 git.example.org/net/frames 1.19.1', '3 acme.inner 1.0.0 remote'],
    },
  },
  versions: ['0.9.0', '1.0.0-beta.2', '1.0.0', '1.2.0', '1.10.0'],
  names: {
    same: [['git.example.org/net/Frames.git', 'git.example.org/net/frames']],
    different: [['git.example.org/net/frames', 'git.example.org/fork/frames']],
    invalid: ['frames'],
  },
  packageUrl: ['git.example.org/net/frames', '1.19.1', 'pkg:swift/git.example.org/net/frames@1.19.1'],
  projects: {
    SwiftPM: {
      lockfile: 'Package.resolved',
      hasEdges: false,
      hasHashes: false,
      files: {
        'Package.swift': manifest(`.package(url: "${url('web')}", from: "1.0.0")`),
        'Package.resolved': json({ pins: ['base', 'web', 'zip'].map(pin), version: 2 }),
      },
    },
  },
};
