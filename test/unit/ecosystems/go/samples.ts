import { type EcosystemSamples } from '../sampleTypes';

export const samples: EcosystemSamples = {
  files: {
    Go: {
      file: 'go.mod',
      text: `module example.org/shop
go 1.21
toolchain go1.22.3
require example.org/web v2.7.1+incompatible
require (
	// a comment
	"example.org/text" v0.3.6 // indirect
	example.org/old v1.0.0
	example.org/ours v0.0.0
)
replace (
	example.org/old => example.org/new v1.1.0
	example.org/ours v0.0.0 => ../ours
	example.org/text v0.1.0 => example.org/unused v0.2.0
)
exclude example.org/web v1.0.0
retract (
	[v1.0.0, v1.0.5] // a range
)
`,
      expected: [
        '3 stdlib 1.22.3',
        '4 example.org/web v2.7.1+incompatible',
        '7 example.org/text v0.3.6',
        '9 example.org/ours ? workspace',
        '12 example.org/new v1.1.0',
      ],
    },
  },
  versions: [
    'v0.0.0-20200101000000-0a1b2c3d4e5f',
    'v0.9.0',
    'v1.0.0-rc.1',
    'v1.0.0',
    'v1.2.0',
    'v1.10.0',
    'v2.0.0+incompatible',
  ],
  names: { same: [], different: [['example.org/Web', 'example.org/web']], invalid: ['example.org/web@v1'] },
  packageUrl: ['example.org/acme/web', 'v1.2.0', 'pkg:golang/example.org/acme/web@v1.2.0'],
  projects: {
    'Go modules': {
      files: {
        'go.mod':
          'module example.org/shop\n\ngo 1.21\n\nrequire (\n\texample.org/base v1.0.12 // indirect\n\texample.org/web v1.0.12\n\texample.org/zip v1.0.12 // indirect\n)\n',
      },
      lockfile: 'go.mod',
      hasEdges: false,
      hasHashes: false,
      // Between two directives, the file may as well end.
      undetectable: /^[^(]*$/,
    },
  },
};
