import { type EcosystemSamples, json } from '../sampleTypes';

const PROJECT =
  '<Project>\n<ItemGroup><PackageReference Include="web" Version="1.0.12" /></ItemGroup>\n</Project>';

export const samples: EcosystemSamples = {
  files: {
    NuGet: {
      file: 'packages.lock.json',
      text: json({
        version: 1,
        dependencies: { 'net8.0': { 'Acme.Json': { resolved: '12.0.1' }, ours: { type: 'Project' } } },
      }),
      expected: ['5 Acme.Json 12.0.1', '8 ours ? workspace'],
    },
    'a C# project': { file: 'Shop.csproj', text: PROJECT, expected: ['2 web 1.0.12'] },
  },
  versions: ['0.9', '1.0.0-alpha', '1.0.0-BETA', '1.0.0', '1.0.0.1', '1.2.0', '1.10.0'],
  names: {
    same: [['Acme.Json', 'acme.json']],
    different: [['Acme.Json', 'Acme-Json']],
    invalid: ['Acme.Json/1.0'],
  },
  packageUrl: ['Acme.Json', '12.0.1', 'pkg:nuget/Acme.Json@12.0.1'],
  projects: {
    NuGet: {
      files: {
        'Shop.csproj': PROJECT,
        'packages.lock.json': json({
          version: 1,
          dependencies: {
            'net8.0': {
              web: {
                type: 'Direct',
                requested: '[1.0.12, )',
                resolved: '1.0.12',
                contentHash: `${'A'.repeat(86)}==`,
                dependencies: { base: '1.0.0', zip: '1.0.0' },
              },
              base: { type: 'Transitive', resolved: '1.0.12' },
              zip: { type: 'Transitive', resolved: '1.0.12' },
            },
          },
        }),
      },
      lockfile: 'packages.lock.json',
    },
  },
};
