import path from 'node:path';
import { isMajorUpgrade } from '../../ecosystems/versions';
import type { ProjectFile } from '../../inventory/project';
import { dotnet, gradle, maven } from './builds';
import { bun, npm, pnpm, withoutLockfile, yarnBerry, yarnClassic } from './javascript';
import { toolCommand, type Manager, updating } from './manager';
import { pdm, pip, pipenv, poetry, pyproject, uv } from './python';

const cargo = updating(
  ({ name, from, source }) => {
    const hasCopies = source.graph.find(name, null).length > 1;
    return toolCommand('cargo update', `--package=${name}${hasCopies && from ? `@${from}` : ''}`);
  },
  {
    updatesParents: true,
    // The lockfile has no ranges. Nearly all crates use the default one, which allows any compatible version.
    assumesAllowed: ({ from, to }) => from !== null && !isMajorUpgrade('crates.io', from, to),
  },
);

const go: Manager = {
  prefersDirect: true,
  install: () => toolCommand('go mod tidy'),
  refresh: ({ name, to }) =>
    name === 'stdlib'
      ? toolCommand('go get', `toolchain@go${to}`)
      : {
          ...toolCommand('go get', `${name}@${to}`),
          // `go get` sets exactly this version, and so undoes another step that needs a higher one.
          together: [
            { ...toolCommand('go mod edit', `-require=${name}@${to}`), order: 'first' },
            toolCommand('go mod tidy'),
          ],
        },
  // Go refuses to build with a vendor folder that differs from go.mod.
  finish: ({ project, source }) =>
    project.list(path.join(path.dirname(source.file), 'vendor')).includes('modules.txt')
      ? { ...toolCommand('go mod vendor'), order: 'last' }
      : undefined,
  // Go maintains the indirect requirements itself, but never a replacement.
  isEditable: ({ manifest: { text }, dependency: { direct, isDeclarationOnly, span } }) =>
    !isDeclarationOnly && (direct !== false || text.slice(0, span.start).trimEnd().endsWith('=>')),
};

const bundler = updating(({ name }) => toolCommand('bundle update', name), { updatesParents: true });

const composer = updating(({ name }) => toolCommand('composer update --with-all-dependencies', name), {
  updatesParents: true,
});

const MANAGERS: Partial<Record<ProjectFile['content']['format'], Manager>> = {
  'package.json': withoutLockfile,
  'package-lock.json': npm,
  'npm-shrinkwrap.json': npm,
  'pnpm-lock.yaml': pnpm,
  'bun.lock': bun,
  'requirements.txt': pip,
  'pyproject.toml': pyproject,
  'poetry.lock': poetry,
  'pdm.lock': pdm,
  'uv.lock': uv,
  'Pipfile.lock': pipenv,
  'go.mod': go,
  'Cargo.lock': cargo,
  'Gemfile.lock': bundler,
  'composer.lock': composer,
  'pom.xml': maven,
  'project.csproj': dotnet,
  'Directory.Packages.props': dotnet,
  'packages.config': dotnet,
  'packages.lock.json': dotnet,
  'project.assets.json': dotnet,
};

/** The package manager that writes or reads this file. */
export function findManager({ text, content: { format, ecosystem, install } }: ProjectFile): Manager {
  if (format === 'yarn.lock') {
    return /^"?__metadata"?:/m.test(text) ? yarnBerry : yarnClassic;
  }
  const installOnly: Manager = { install: () => (install ? toolCommand(install) : undefined) };
  return MANAGERS[format] ?? (ecosystem === 'Maven' ? gradle : installOnly);
}
