import type { Ecosystem } from './findings';
import { segmentsOf } from './paths';

interface Kind {
  readonly ecosystem: Ecosystem;
  /** People edit a manifest. A tool writes a lockfile. */
  readonly role: 'manifest' | 'lockfile';
  /** Of a lockfile: the manifest that it is made from, if that is read too. */
  readonly manifest?: string;
  /** The command that puts a changed manifest into effect. */
  readonly install: string;
}

const KINDS = {
  'package.json': { ecosystem: 'npm', role: 'manifest', install: 'npm install' },
  'package-lock.json': {
    ecosystem: 'npm',
    role: 'lockfile',
    manifest: 'package.json',
    install: 'npm install',
  },
  'npm-shrinkwrap.json': {
    ecosystem: 'npm',
    role: 'lockfile',
    manifest: 'package.json',
    install: 'npm install',
  },
  'yarn.lock': { ecosystem: 'npm', role: 'lockfile', manifest: 'package.json', install: 'yarn install' },
  'pnpm-lock.yaml': { ecosystem: 'npm', role: 'lockfile', manifest: 'package.json', install: 'pnpm install' },
  'requirements.txt': { ecosystem: 'PyPI', role: 'manifest', install: 'pip install -r' },
  'pyproject.toml': { ecosystem: 'PyPI', role: 'manifest', install: 'pip install .' },
  'poetry.lock': { ecosystem: 'PyPI', role: 'lockfile', manifest: 'pyproject.toml', install: 'poetry lock' },
  'uv.lock': { ecosystem: 'PyPI', role: 'lockfile', manifest: 'pyproject.toml', install: 'uv sync' },
  'go.mod': { ecosystem: 'Go', role: 'manifest', install: 'go mod tidy' },
  'Cargo.toml': { ecosystem: 'crates.io', role: 'manifest', install: 'cargo check' },
  'Cargo.lock': { ecosystem: 'crates.io', role: 'lockfile', manifest: 'Cargo.toml', install: 'cargo check' },
  'pom.xml': { ecosystem: 'Maven', role: 'manifest', install: 'mvn verify' },
  'gradle.lockfile': { ecosystem: 'Maven', role: 'lockfile', install: 'gradle dependencies --write-locks' },
  'Gemfile.lock': { ecosystem: 'RubyGems', role: 'lockfile', install: 'bundle install' },
  'composer.lock': { ecosystem: 'Packagist', role: 'lockfile', install: 'composer update' },
  'packages.lock.json': { ecosystem: 'NuGet', role: 'lockfile', install: 'dotnet restore' },
} satisfies Record<string, Kind>;

export type FormatName = keyof typeof KINDS;

export interface FileKind extends Kind {
  /** The usual name of such a file. */
  readonly format: FormatName;
}

/** Globs for the names of these files. Of the `*.txt` files, `kindOfFile` tells which are meant. */
export const DEPENDENCY_FILE_NAMES: readonly string[] = [...Object.keys(KINDS), '*.txt', '*-gradle.lockfile'];

const isFormatName = (name: string): name is FormatName => name in KINDS;

const BY_NAME: ReadonlyMap<string, FileKind> = new Map(
  Object.keys(KINDS)
    .filter(isFormatName)
    .map((format) => [format.toLowerCase(), { format, ...KINDS[format] }]),
);

/** What a file is, by its name in any letter case. */
export function kindOfFile(path: string): FileKind | undefined {
  const [name = '', folder] = segmentsOf(path.toLowerCase()).reverse();
  if (
    name.endsWith('.txt') &&
    (/^requirements|[-_.]requirements\.txt$/.test(name) || folder === 'requirements')
  ) {
    return BY_NAME.get('requirements.txt');
  }
  return BY_NAME.get(name.endsWith('-gradle.lockfile') ? 'gradle.lockfile' : name);
}
