import type { Ecosystem } from '../model/findings';
import { splitPath } from '../base/paths';

interface Kind {
  /** Null for a file that can list packages of any ecosystem. */
  readonly ecosystem: Ecosystem | null;
  /** People edit a manifest. A tool writes a lockfile. */
  readonly role: 'manifest' | 'lockfile';
  /** Globs for the end of its path, where its key is not its only name. `*` stays within one name. */
  readonly names?: readonly string[];
  /** Of a lockfile: the key of the manifest that it is made from. */
  readonly manifest?: string;
  /** Of a lockfile: the key of a file that declares versions for those manifests. */
  readonly catalog?: string;
  /** Any other file that is empty was emptied by accident, and must not read as clean. */
  readonly mayBeEmpty?: boolean;
  /** Of a lockfile that is not beside its manifest: the subfolder that it is in. */
  readonly subfolder?: string;
  /** It is read even where git ignores it. */
  readonly isBuildOutput?: boolean;
  /** The command that puts a changed manifest into effect. */
  readonly install?: string;
  /** Of a manifest that needs a lockfile: the command that writes one. */
  readonly lock?: string;
}

function manifest(ecosystem: Ecosystem, install: string | undefined, more?: Partial<Kind>): Kind {
  return { ecosystem, role: 'manifest', install, ...more };
}

function lockfile(ecosystem: Ecosystem, install: string, more?: Partial<Kind>): Kind {
  return { ecosystem, role: 'lockfile', install, ...more };
}

/** The formats that are read. They are apart from their readers, as the editor needs the names at activation. */
const KINDS = {
  'package.json': manifest('npm', 'npm install', { lock: 'npm install' }),
  'package-lock.json': lockfile('npm', 'npm install', { manifest: 'package.json' }),
  'npm-shrinkwrap.json': lockfile('npm', 'npm install', { manifest: 'package.json' }),
  'yarn.lock': lockfile('npm', 'yarn install', { manifest: 'package.json' }),
  'pnpm-lock.yaml': lockfile('npm', 'pnpm install', {
    manifest: 'package.json',
    catalog: 'pnpm-workspace.yaml',
  }),
  'pnpm-workspace.yaml': manifest('npm', 'pnpm install', { mayBeEmpty: true }),
  'bun.lock': lockfile('npm', 'bun install', { manifest: 'package.json' }),

  'requirements.txt': manifest('PyPI', 'pip install -r', {
    names: ['*requirements*.txt', 'requirements/*.txt'],
    mayBeEmpty: true,
  }),
  'pyproject.toml': manifest('PyPI', 'pip install .', { lock: 'uv lock' }),
  'poetry.lock': lockfile('PyPI', 'poetry lock', { manifest: 'pyproject.toml' }),
  'uv.lock': lockfile('PyPI', 'uv sync', { manifest: 'pyproject.toml' }),
  'pdm.lock': lockfile('PyPI', 'pdm lock', { manifest: 'pyproject.toml' }),
  'pylock.toml': lockfile('PyPI', 'pip lock .', {
    manifest: 'pyproject.toml',
    names: ['pylock.toml', 'pylock.*.toml'],
  }),
  'requirements.lock': lockfile('PyPI', 'rye sync', {
    manifest: 'pyproject.toml',
    names: ['*requirements*.lock'],
  }),
  Pipfile: manifest('PyPI', 'pipenv install', { lock: 'pipenv lock' }),
  'Pipfile.lock': lockfile('PyPI', 'pipenv install', { manifest: 'Pipfile' }),

  'go.mod': manifest('Go', 'go mod tidy'),

  'Cargo.toml': manifest('crates.io', 'cargo check', { lock: 'cargo generate-lockfile' }),
  'Cargo.lock': lockfile('crates.io', 'cargo check', { manifest: 'Cargo.toml' }),

  Gemfile: manifest('RubyGems', 'bundle install', { names: ['Gemfile', 'gems.rb'], lock: 'bundle lock' }),
  'Gemfile.lock': lockfile('RubyGems', 'bundle install', {
    names: ['Gemfile.lock', 'gems.locked'],
    manifest: 'Gemfile',
  }),

  'composer.json': manifest('Packagist', 'composer update', { lock: 'composer update --no-install' }),
  'composer.lock': lockfile('Packagist', 'composer update', { manifest: 'composer.json' }),

  'pom.xml': manifest('Maven', 'mvn verify'),
  'build.gradle': manifest('Maven', 'gradle build', {
    names: ['*.gradle', '*.gradle.kts'],
    mayBeEmpty: true,
    lock: 'gradle dependencies --write-locks',
  }),
  'libs.versions.toml': manifest('Maven', 'gradle build', { names: ['*.versions.toml'] }),
  'gradle.lockfile': lockfile('Maven', 'gradle dependencies --write-locks', { manifest: 'build.gradle' }),
  'buildscript-gradle.lockfile': lockfile('Maven', 'gradle dependencies --write-locks', {
    names: ['*-gradle.lockfile'],
  }),
  'verification-metadata.xml': lockfile('Maven', 'gradle --write-verification-metadata sha256', {
    manifest: 'build.gradle',
    subfolder: 'gradle',
  }),

  'project.csproj': manifest('NuGet', 'dotnet restore', {
    names: ['*.csproj', '*.fsproj', '*.vbproj'],
    lock: 'dotnet restore',
  }),
  'Directory.Packages.props': manifest('NuGet', 'dotnet restore', {
    names: ['Directory.Packages.props', 'Directory.Build.props', 'Directory.Build.targets'],
  }),
  'packages.config': manifest('NuGet', 'nuget restore', { names: ['packages.config', 'packages.*.config'] }),
  'packages.lock.json': lockfile('NuGet', 'dotnet restore', { manifest: 'project.csproj' }),
  'project.assets.json': lockfile('NuGet', 'dotnet restore', {
    manifest: 'project.csproj',
    subfolder: 'obj',
    isBuildOutput: true,
  }),
  'app.deps.json': lockfile('NuGet', 'dotnet build', { names: ['*.deps.json'] }),

  'action.yml': manifest('GitHub Actions', undefined, {
    names: ['action.yml', 'action.yaml', '.github/workflows/*.yml', '.github/workflows/*.yaml'],
    mayBeEmpty: true,
  }),
  'bom.json': {
    ecosystem: null,
    role: 'lockfile',
    names: [
      'bom.json',
      '*.bom.json',
      '*-bom.json',
      '*sbom*.json',
      '*.cdx.json',
      '*cyclonedx.json',
      '*spdx.json',
    ],
  },
} satisfies Record<string, Kind>;

/** Well-known files whose format is not read, under OSV's name for their ecosystem where it has one. */
const UNSUPPORTED: Record<string, { lockfiles?: string[]; manifests?: string[] }> = {
  Bazel: { lockfiles: ['MODULE.bazel.lock'] },
  Carthage: { lockfiles: ['Cartfile.resolved'], manifests: ['Cartfile'] },
  CocoaPods: { lockfiles: ['Podfile.lock'], manifests: ['Podfile'] },
  ConanCenter: { lockfiles: ['conan.lock'], manifests: ['conanfile.txt', 'conanfile.py'] },
  Conda: { lockfiles: ['conda-lock.yml', 'pixi.lock'], manifests: ['environment.yml', 'environment.yaml'] },
  CPAN: { lockfiles: ['cpanfile.snapshot'], manifests: ['cpanfile'] },
  CRAN: { lockfiles: ['renv.lock', 'packrat.lock'] },
  CycloneDX: { lockfiles: ['*.cdx.xml'], manifests: ['bom.xml', '*sbom*.xml', '*cyclonedx.xml'] },
  Go: { manifests: ['Gopkg.lock', 'glide.lock', 'Godeps.json'] },
  Hackage: { lockfiles: ['cabal.project.freeze', 'stack.yaml.lock'], manifests: ['*.cabal'] },
  Hex: { lockfiles: ['mix.lock', 'rebar.lock'], manifests: ['mix.exs', 'rebar.config', 'gleam.toml'] },
  Julia: { lockfiles: ['JuliaManifest.toml', 'Manifest-v*.toml'] },
  Maven: {
    lockfiles: ['build.sbt.lock', 'maven_install.json', 'dependency-locks/*.lockfile'],
    manifests: ['build.sbt', 'ivy.xml', 'project.clj', 'deps.edn'],
  },
  npm: { lockfiles: ['bun.lockb', 'deno.lock', 'shrinkwrap.yaml'] },
  NuGet: { lockfiles: ['paket.lock'], manifests: ['paket.dependencies'] },
  opam: { lockfiles: ['*.opam.locked'] },
  Pub: { lockfiles: ['pubspec.lock'], manifests: ['pubspec.yaml'] },
  PyPI: { manifests: ['setup.py'] },
  RubyGems: { manifests: ['*.gemspec'] },
  Shards: { lockfiles: ['shard.lock'] },
  SPDX: { lockfiles: ['*.spdx', '*.spdx.rdf', '*.spdx.rdf.xml', '*.spdx.yml', '*.spdx.yaml'] },
  SwiftURL: { lockfiles: ['Package.resolved'], manifests: ['Package.swift'] },
  vcpkg: { manifests: ['vcpkg.json'] },
};

const CYCLONEDX_XML = /cyclonedx\.org\/schema/;

/** Unrelated files have these names too. What shows that one lists packages. */
const UNSUPPORTED_CONTENT: Record<string, RegExp | undefined> = {
  'environment.yml': /^dependencies *:/m,
  'environment.yaml': /^dependencies *:/m,
  'bom.xml': CYCLONEDX_XML,
  '*sbom*.xml': CYCLONEDX_XML,
  '*cyclonedx.xml': CYCLONEDX_XML,
  '*.spdx': /\bpurl\b/,
};

export type FormatName = keyof typeof KINDS;

export interface FileKind extends Kind {
  /** The usual name of such a file. */
  readonly format: FormatName;
}

export interface UnsupportedKind {
  readonly ecosystem: string;
  /** Another file of the same ecosystem beside it may list the same packages. */
  readonly isManifest: boolean;
  /** If set, the file counts only if its text matches. */
  readonly content?: RegExp;
}

const isFormatName = (name: string): name is FormatName => name in KINDS;

export function kindOfFormat(format: FormatName): FileKind {
  return { format, ...KINDS[format] };
}

const ALL_KINDS = Object.keys(KINDS).filter(isFormatName).map(kindOfFormat);

export function lockfileKindsFor({ format }: FileKind): FileKind[] {
  return ALL_KINDS.filter((kind) => kind.manifest === format || kind.catalog === format);
}

const READ_NAMES = ALL_KINDS.flatMap((kind) => (kind.names ?? [kind.format]).map((glob) => ({ glob, kind })));

const UNSUPPORTED_NAMES = Object.entries(UNSUPPORTED).flatMap(
  ([ecosystem, { lockfiles = [], manifests = [] }]) =>
    [...lockfiles, ...manifests].map((glob) => ({
      glob,
      kind: { ecosystem, isManifest: manifests.includes(glob), content: UNSUPPORTED_CONTENT[glob] },
    })),
);

/** What a file is, by its name in any letter case. */
export const kindOfFile: (path: string) => FileKind | undefined = nameMatcher(READ_NAMES);

const matchUnsupported = nameMatcher(UNSUPPORTED_NAMES);

export function findUnsupportedKind(path: string): UnsupportedKind | undefined {
  return kindOfFile(path) ? undefined : matchUnsupported(path);
}

/** Whether the inventory should be given this file. */
export function isDependencyFile(path: string, isInIgnoredFolder: boolean): boolean {
  const kind = kindOfFile(path);
  return isInIgnoredFolder ? kind?.isBuildOutput === true : (kind ?? findUnsupportedKind(path)) !== undefined;
}

function nameMatcher<Found>(
  names: readonly { glob: string; kind: Found }[],
): (path: string) => Found | undefined {
  const groups = names.map(({ glob }) => `(${glob.replaceAll('.', '\\.').replaceAll('*', '[^/]*')})`);
  const pattern = new RegExp(`/(?:${groups.join('|')})$`, 'i');
  return (path) => {
    const match = pattern.exec(`/${splitPath(path).slice(-3).join('/')}`);
    return match ? names[match.slice(1).findIndex(Boolean)]?.kind : undefined;
  };
}
