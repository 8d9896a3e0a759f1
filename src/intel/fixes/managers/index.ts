import { isMajorUpgrade } from '../../../project/dependencies/versions';
import type { ProjectFile } from '../../dependencies/project';
import { dotnet, gradle, maven } from './builds';
import { bun, npm, pnpm, yarnBerry, yarnClassic } from './javascript';
import { type Command, command, type Manager, relativePath, type Upgrade } from './manager';

/** For a manager whose one command both installs an edited manifest and refreshes a package. */
function updating(update: (upgrade: Upgrade) => Command, more?: Partial<Manager>): Manager {
  return { install: update, refresh: update, ...more };
}

const poetry = updating(({ name }) => command('poetry update', name), {
  // Poetry has no overrides. A direct requirement makes it look for a parent that allows the version.
  override: ({ name, to, declarations }) =>
    declarations.length === 0 ? { edits: [], command: command('poetry add', `${name}>=${to}`) } : undefined,
});

const pdm = updating(({ name }) => command('pdm update', name), {
  override({ members, name, to }) {
    const keys = ['tool', 'pdm', 'resolution', 'overrides', name];
    const file = members[0]?.manifest.file;
    return file ? { edits: [{ kind: 'toml', file, keys, value: `>=${to}` }] } : undefined;
  },
});

// The next two record no ranges. With the version in the command, uv fails if a parent rules it out.
const uv = updating(({ name, to }) => command('uv lock', `--upgrade-package=${name}>=${to}`), {
  allows: () => true,
});

const pipenv = updating(({ name }) => command('pipenv update', name), { allows: () => true });

const pip: Manager = {
  prefersDirect: true,
  install: ({ source }, folder) => ({
    words: ['pip', 'install', '-r', relativePath(folder, source.file)],
    packages: [],
  }),
};

const cargo: Manager = {
  install: () => command('cargo update --workspace'),
  refresh({ name, from, source }) {
    const hasCopies = source.graph.find(name, null).length > 1;
    return command('cargo update', `--package=${name}${hasCopies && from ? `@${from}` : ''}`);
  },
  // The lockfile has no ranges. Nearly all crates use the default one, which allows any compatible version.
  allows: ({ from, to }) => from !== null && !isMajorUpgrade('crates.io', from, to),
};

const go: Manager = {
  prefersDirect: true,
  install: () => command('go mod tidy'),
  refresh: ({ name, to }) => command('go get', name === 'stdlib' ? `toolchain@go${to}` : `${name}@${to}`),
  // Go maintains the indirect requirements itself, but never a replacement.
  isEditable: ({ manifest: { text }, dependency: { direct, isDeclarationOnly, span } }) =>
    !isDeclarationOnly && (direct !== false || text.slice(0, span.start).trimEnd().endsWith('=>')),
};

const MANAGERS: Partial<Record<ProjectFile['content']['format'], Manager>> = {
  'package-lock.json': npm,
  'npm-shrinkwrap.json': npm,
  'pnpm-lock.yaml': pnpm,
  'bun.lock': bun,
  'requirements.txt': pip,
  'poetry.lock': poetry,
  'pdm.lock': pdm,
  'uv.lock': uv,
  'Pipfile.lock': pipenv,
  'go.mod': go,
  'Cargo.lock': cargo,
  'Gemfile.lock': updating(({ name }) => command('bundle update', name)),
  'composer.lock': updating(({ name }) => command('composer update --with-all-dependencies', name)),
  'pom.xml': maven,
  'project.csproj': dotnet,
  'Directory.Packages.props': dotnet,
  'packages.config': dotnet,
  'packages.lock.json': dotnet,
  'project.assets.json': dotnet,
};

/** The package manager that writes or reads this file. */
export function managerOf({ text, content: { format, ecosystem, install } }: ProjectFile): Manager {
  if (format === 'yarn.lock') {
    return /^"?__metadata"?:/m.test(text) ? yarnBerry : yarnClassic;
  }
  const installOnly: Manager = { install: () => (install ? command(install) : undefined) };
  return MANAGERS[format] ?? (ecosystem === 'Maven' ? gradle : installOnly);
}
