import { dependencies, dependency, modules, PACKAGING_POM, parent, pom } from './maven';
import { cargoRegistry } from './registries/cargo';
import { composerRegistry } from './registries/composer';
import { goRegistry } from './registries/go';
import { mavenRegistry } from './registries/maven';
import { npmRegistry } from './registries/npm';
import { FRAMEWORK, nugetRegistry } from './registries/nuget';
import { pypiRegistry } from './registries/pypi';
import type { Registry, Releases } from './registries/registry';
import { rubygemsRegistry } from './registries/rubygems';

/** A project without a lockfile that depends on one package, and how to serve that. */
export interface ToolProject {
  ecosystem: string;
  /** As the product names it. */
  tool: string;
  start(releases: Releases): Promise<Registry>;
  /** A short name and a version, as the ecosystem spells them. */
  name(short: string): string;
  version(plain: string): string;
  /** All 1.x versions from this one, where the ecosystem has ranges. */
  range(plain: string): string;
  files(name: string, range: string, registry: Registry): Record<string, string>;
}

const same = (text: string) => text;
const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

const javascript = (
  program: Parameters<typeof npmRegistry>[1],
  tool: string,
  more: Record<string, string> = {},
): ToolProject => ({
  ecosystem: 'npm',
  tool,
  start: (releases) => npmRegistry(releases, program),
  name: same,
  version: same,
  range: (version) => `^${version}`,
  files: (name, range) => ({
    'package.json': json({ name: 'app', dependencies: { [name]: range } }),
    ...more,
  }),
});

const python = (tool: string, files: ToolProject['files']): ToolProject => ({
  ecosystem: 'PyPI',
  tool,
  start: (releases) => pypiRegistry(releases, tool.toLowerCase()),
  name: same,
  version: same,
  range: (version) => `>=${version},<2`,
  files,
});

const pyproject = (requirement: string) =>
  `[project]\nname = "app"\nversion = "1.0.0"\nrequires-python = ">=3.9"\ndependencies = ["${requirement}"]\n`;

const java = { ecosystem: 'Maven', name: (short) => `com.example:${short}`, version: same, range: same };

export const csproj = (items: string, properties = '') =>
  `<Project Sdk="Microsoft.NET.Sdk">\n  <PropertyGroup><TargetFramework>${FRAMEWORK}</TargetFramework>${properties}</PropertyGroup>\n  <ItemGroup>\n    ${items}\n  </ItemGroup>\n</Project>\n`;

export const TOOL_PROJECTS = {
  npm: javascript('npm', 'npm'),
  pnpm: javascript('pnpm', 'pnpm', { 'pnpm-workspace.yaml': 'packages: []\n' }),
  'Yarn 1': javascript('yarn 1', 'Yarn', { 'yarn.lock': '# yarn lockfile v1\n' }),
  'Yarn 4': javascript('yarn 4', 'Yarn', { 'yarn.lock': '__metadata:\n  version: 8\n' }),
  pip: python('pip', (name, range) => ({
    'requirements.txt': '-r base.pip\n',
    'base.pip': `${name}${range}\n`,
  })),
  'pip, for a pyproject.toml': python('pip', (name, range) => ({
    'pyproject.toml': pyproject(name + range),
  })),
  'uv, for a requirements file': python('uv', (name, range) => ({ 'requirements.txt': `${name}${range}\n` })),
  uv: python('uv', (name, range) => ({ 'pyproject.toml': pyproject(name + range) })),
  Poetry: python('Poetry', (name, range, { url }) => ({
    'pyproject.toml': `${pyproject(name + range)}\n[tool.poetry]\npackage-mode = false\n\n[[tool.poetry.source]]\nname = "mirror"\nurl = "${url}/simple"\n`,
  })),
  Cargo: {
    ecosystem: 'crates.io',
    tool: 'Cargo',
    start: cargoRegistry,
    name: same,
    version: same,
    range: same,
    files: (name, range) => ({
      'Cargo.toml': '[workspace]\nmembers = ["app"]\nresolver = "2"\n',
      'app/Cargo.toml': `[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n\n[dependencies]\n${name} = "${range}"\n`,
      'app/src/main.rs': 'fn main() {}\n',
    }),
  },
  Go: {
    ecosystem: 'Go',
    tool: 'Go',
    start: goRegistry,
    name: (short) => `example.com/${short}`,
    version: (plain) => `v${plain}`,
    range: (plain) => `v${plain}`,
    files: (name, range) => ({
      'go.mod': `module example.com/app\n\ngo 1.16\n\nrequire ${name} ${range}\n`,
      'main.go': `package main\n\nimport _ "${name}"\n\nfunc main() {}\n`,
    }),
  },
  Bundler: {
    ecosystem: 'RubyGems',
    tool: 'Bundler',
    start: rubygemsRegistry,
    name: same,
    version: same,
    range: (plain) => `~> ${plain.replace(/\.\d+$/, '')}`,
    files: (name, range) => ({ Gemfile: `source "https://gems.example.com"\n\ngem "${name}", "${range}"\n` }),
  },
  Composer: {
    ecosystem: 'Packagist',
    tool: 'Composer',
    start: composerRegistry,
    name: (short) => `example/${short}`,
    version: same,
    range: (plain) => `^${plain}`,
    files: (name, range) => ({ 'composer.json': json({ require: { [name]: range } }) }),
  },
  Maven: {
    ...java,
    tool: 'Maven',
    start: (releases) => mavenRegistry(releases),
    files: (name, range) => ({
      'pom.xml': pom('org.example:build:1', PACKAGING_POM, modules('core', 'web')),
      'core/pom.xml': pom(
        ':core:',
        parent('org.example:build:1'),
        dependencies(dependency(`${name}:${range}`)),
      ),
      'web/pom.xml': pom(
        ':web:',
        parent('org.example:build:1'),
        dependencies(dependency('org.example:core:1')),
      ),
    }),
  },
  Gradle: {
    ...java,
    tool: 'Gradle',
    start: (releases) => mavenRegistry(releases, 'gradle'),
    files: (name, range) => ({
      'settings.gradle': "include 'core', 'empty'\n",
      'empty/notes.md': '',
      'core/build.gradle': `plugins { id 'java-library' }\n\ndependencies {\n  implementation '${name}:${range}'\n}\n`,
    }),
  },
  dotnet: {
    ecosystem: 'NuGet',
    tool: 'dotnet',
    start: nugetRegistry,
    name: (short) => `Example.${short}`,
    version: same,
    range: same,
    files: (name, range) => ({
      'app/app.csproj': csproj('<ProjectReference Include="..\\core\\core.csproj" />'),
      'core/core.csproj': csproj(`<PackageReference Include="${name}" Version="${range}" />`),
    }),
  },
} satisfies Record<string, ToolProject>;

/** From short names and plain versions: `{ 'parent@1.0.0': { child: '1.0.0' } }`. A range starts with `=`, `>` or `<`. */
export function releasesFor(
  { name, version, range }: ToolProject,
  table: Record<string, Record<string, string>>,
): Releases {
  return Object.fromEntries(
    Object.entries(table).map(([id, needs]) => {
      const [short, plain] = id.split('@');
      const entries = Object.entries(needs).map(([other, at]) => [
        name(other),
        /^\d/.test(at) ? range(at) : at,
      ]);
      return [`${name(short)}@${version(plain)}`, { dependencies: Object.fromEntries(entries) }];
    }),
  );
}
