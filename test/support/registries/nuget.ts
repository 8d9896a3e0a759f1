import path from 'node:path';
import { program } from '../programs';
import { type Published, type Releases, startRegistry, zip } from './registry';

/** The SDK's own, for which nothing has to be downloaded. */
export const FRAMEWORK = 'net10.0';

function serve(name: string, releases: Published[]) {
  const packages = releases.map(({ version, dependencies }) => {
    const items = Object.entries(dependencies).map(
      ([id, range]) => `<dependency id="${id}" version="${range}" />`,
    );
    const nuspec = `<package><metadata><id>${name}</id><version>${version}</version><authors>Test</authors>
      <description>Test</description><dependencies>${items.join('')}</dependencies></metadata></package>`;
    return [`${name}.${version}.nupkg`, zip({ [`${name}.nuspec`]: nuspec })];
  });
  return Object.fromEntries(packages);
}

export const nugetRegistry = (releases: Releases) =>
  startRegistry(
    {
      programs: ['dotnet'],
      serve,
      settings: ({ folder }) => ({
        home: {
          '.nuget/NuGet/NuGet.Config': `<configuration><packageSources><clear /><add key="test" value="${folder}" /></packageSources></configuration>`,
        },
        env: {
          DOTNET_ROOT: path.dirname(program('dotnet')),
          DOTNET_CLI_TELEMETRY_OPTOUT: '1',
          DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
          DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK: '1',
          DOTNET_GENERATE_ASPNET_CERTIFICATE: 'false',
          DOTNET_NOLOGO: '1',
          DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
          MSBUILDDISABLENODEREUSE: '1',
          NUGET_CERT_REVOCATION_MODE: 'offline',
          NuGetAudit: 'false',
        },
      }),
    },
    releases,
  );
