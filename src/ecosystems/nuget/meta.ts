import type { EcosystemMeta } from '../ecosystem';

export const NUGET_META = {
  name: 'NuGet',
  formats: {
    'project.csproj': {
      role: 'manifest',
      names: ['*.csproj', '*.fsproj', '*.vbproj'],
      lock: 'dotnet restore',
      install: 'dotnet restore',
    },
    'Directory.Packages.props': {
      role: 'manifest',
      isShared: true,
      lock: 'dotnet restore',
      names: ['Directory.Packages.props', 'Directory.Build.props', 'Directory.Build.targets'],
      install: 'dotnet restore',
    },
    'packages.config': {
      role: 'manifest',
      withoutLockfile: 'declared-only',
      names: ['packages.config', 'packages.*.config'],
      install: 'nuget restore',
    },
    'packages.lock.json': {
      role: 'lockfile',
      names: ['packages.lock.json', 'packages.*.lock.json'],
      manifest: 'project.csproj',
      install: 'dotnet restore',
    },
    'project.assets.json': {
      role: 'lockfile',
      manifest: 'project.csproj',
      subfolder: 'obj',
      isBuildOutput: true,
      install: 'dotnet restore',
    },
    'app.deps.json': { role: 'lockfile', names: ['*.deps.json'], install: 'dotnet build' },
    'app.cs': {
      role: 'manifest',
      incidental: /\.cs$/i,
      sourceMark: /\.(?:cs|fs|vb)proj$/i,
      lock: 'dotnet project convert',
    },
    'script.csx': { role: 'manifest', incidental: /\.[cf]sx$/i, withoutLockfile: 'declared-only' },
  },
  unsupported: { lockfiles: ['paket.lock'], manifests: ['paket.dependencies'] },
} satisfies EcosystemMeta;
