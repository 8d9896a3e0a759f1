import { type EcosystemSamples } from '../sampleTypes';

export const samples: EcosystemSamples = {
  files: {
    workflow: {
      file: '.github/workflows/ci.yml',
      text: `on: push
jobs:
  test:
    steps:
      - uses: acme/checkout@v4.1.1
      - uses: "acme/cache/restore@${'0a1b'.repeat(10)}" # v3.2.0
      - uses: acme/hashed@${'0a1b'.repeat(10)} # v3
      - uses: acme/floating@v4 # v4.0.0
      - uses: ./.github/actions/ours
      - uses: docker://alpine:3.20
        with: { uses: not/this@v1.0.0 }
  release:
    uses: acme/flows/.github/workflows/release.yml@1.0.0
`,
      expected: [
        '5 acme/checkout 4.1.1',
        '6 acme/cache 3.2.0',
        '7 acme/hashed ?',
        '8 acme/floating 4',
        '9 ./.github/actions/ours ? workspace',
        '10 docker://alpine:3.20 ? remote',
        '13 acme/flows 1.0.0',
      ],
    },
    'composite action': {
      file: 'action.yaml',
      text: 'runs:\n  using: composite\n  steps:\n    - uses: acme/checkout@v4.1.1\n',
      expected: ['4 acme/checkout 4.1.1'],
    },
  },
  versions: ['v0.9.0', '1.0.0-beta.1', 'v1.0.0', '1.2.0', 'v1.10.0'],
  names: {
    same: [['Acme/Checkout', 'acme/checkout']],
    different: [['acme/cache', 'other/cache']],
    invalid: ['checkout'],
  },
  packageUrl: ['acme/checkout', '4.1.1', 'pkg:githubactions/acme/checkout@4.1.1'],
  // A workflow has no lockfile.
  projects: {},
};
