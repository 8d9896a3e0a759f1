import path from 'node:path';
import { kindOfFile, kindOfFormat } from '../../ecosystems/dependencyFiles';
import type { Span } from '../../base/span';
import type { Entry } from '../../ecosystems/dependency';
import { pythonKey, readPep508 } from '../../ecosystems/pypi/pep508';
import { allows } from '../edits/allows';
import { isText, itemsAt, membersAt, nodeAt, copySpan, type SyntaxNode } from '../../syntax/tree';
import type { Declaration, Parent } from '../installation';
import { toolCommand, type Manager, type Pin, relativePath, updating, type Upgrade } from './manager';

const PDM_OVERRIDES = ['tool', 'pdm', 'resolution', 'overrides'];
const UV_OVERRIDES = ['tool', 'uv', 'override-dependencies'];
const UV_CONSTRAINTS = ['tool', 'uv', 'constraint-dependencies'];

export const poetry = updating(({ name }) => toolCommand('poetry update', name), {
  updatesParents: true,
  // Poetry has no overrides. A direct requirement makes it look for a parent that allows the version.
  override(upgrade) {
    const { name, to, declarations, roots } = upgrade;
    const isDev = roots.every(({ dependency }) => dependency.dev);
    const groups = roots.map((root) => (isDev ? dependencyGroup(upgrade, root) : undefined));
    const group = groups.some((each) => each?.isExtra) ? undefined : groups[0];
    const words = ['poetry', 'add', ...(group ? [`--group=${group.name}`] : [])];
    return declarations.length === 0
      ? { edits: [], command: { words, packages: [`${name}>=${to}`] } }
      : undefined;
  },
});

export const pdm = updating(
  (upgrade) => {
    // PDM looks for a direct dependency only in the group that it is given.
    const groups = upgrade.declarations.map((declaration) => dependencyGroup(upgrade, declaration));
    const group = groups.includes(undefined) ? undefined : groups[0];
    return {
      words: ['pdm', 'update', ...(group ? [`--group=${group.name}`] : [])],
      packages: [upgrade.name],
    };
  },
  {
    overridesOf(upgrade) {
      const file = findPyproject(upgrade);
      return membersAt(upgrade.project.treeOf(file), ...PDM_OVERRIDES).flatMap(({ key, value }) =>
        isText(value) && pythonKey(key) === pythonKey(upgrade.name)
          ? [{ file, requirement: { value: value.value, ...copySpan(value) }, parents: [] }]
          : [],
      );
    },
    override: (upgrade) => ({
      edits: [
        {
          kind: 'toml',
          file: findPyproject(upgrade),
          keys: [...PDM_OVERRIDES, upgrade.name],
          value: `>=${upgrade.to}`,
        },
      ],
    }),
  },
);

// With the version in the command, uv moves a parent that rules it out, or else fails.
export const uv = updating(({ name, to }) => toolCommand('uv lock', `--upgrade-package=${name}>=${to}`), {
  allows: isAllowedByInstalled,
  assumesAllowed: () => true,
  constraintsOf: (upgrade) => listedPins(upgrade, UV_CONSTRAINTS),
  overridesOf: (upgrade) => listedPins(upgrade, UV_OVERRIDES).map((pin) => ({ ...pin, parents: [] })),
  override: (upgrade) => ({
    edits: [
      {
        kind: 'toml-item',
        file: findPyproject(upgrade),
        keys: UV_OVERRIDES,
        value: `${upgrade.name}>=${upgrade.to}`,
      },
    ],
  }),
});

// `pipenv update NAME` would write the name into the Pipfile, in place of its pin.
export const pipenv = updating(() => toolCommand('pipenv lock'), { assumesAllowed: () => true });

export const pip: Manager = {
  prefersDirect: true,
  assumesAllowed: () => true,
  install: (upgrade, folder) => ({
    words: ['pip', 'install', '-r', relativePath(folder, constrainedFile(upgrade) ?? upgrade.source.file)],
    packages: [],
  }),
  // Compiling it again would bring back the version that its input asks for.
  constraintsOf({ project, source, name }) {
    const { dir, name: stem } = path.parse(source.file);
    const input = project.readIncluded(path.join(dir, `${stem}.in`), kindOfFormat('requirements.txt'));
    return 'graph' in input ? findPins(name, input.file, input.content.dependencies) : [];
  },
  notesOnEdit: ({ source }) => (source.text.includes('--hash') ? ['hashes'] : []),
};

/** For a project without a lockfile. */
export const pyproject: Manager = {
  install({ project, source }) {
    const tool = ['poetry', 'pdm', 'uv'].find((name) => nodeAt(project.treeOf(source.file), 'tool', name));
    return toolCommand(tool ? `${tool} lock` : 'pip install .');
  },
};

function findPyproject({ source }: Upgrade): string {
  return path.join(path.dirname(source.file), 'pyproject.toml');
}

/** Undefined for a main dependency. */
function dependencyGroup(
  { project }: Upgrade,
  { manifest, dependency: { span } }: Declaration,
): { name: string; isExtra?: boolean } | undefined {
  const root = project.treeOf(manifest.file);
  const poetry = nodeAt(root, 'tool', 'poetry');
  const holds = ({ start, end }: Span): boolean => start <= span.start && span.start < end;
  const declares = (node: SyntaxNode | undefined): boolean =>
    itemsAt(node).some(holds) || membersAt(node).some(({ keySpan }) => holds(keySpan));
  const groups = [
    ...membersAt(root, 'dependency-groups'),
    ...membersAt(root, 'tool', 'pdm', 'dev-dependencies'),
  ];
  return [
    ...groups.map(({ key, value }) => ({ name: key, value })),
    ...membersAt(root, 'project', 'optional-dependencies').map(({ key, value }) => ({
      name: key,
      value,
      isExtra: true,
    })),
    ...membersAt(poetry, 'group').map(({ key, value }) => ({
      name: key,
      value: nodeAt(value, 'dependencies'),
    })),
    { name: 'dev', value: nodeAt(poetry, 'dev-dependencies') },
  ].find(({ value }) => declares(value));
}

function listedPins(upgrade: Upgrade, keys: readonly string[]): Pin[] {
  const file = findPyproject(upgrade);
  const text = upgrade.project.textOf(file) ?? '';
  const entries = itemsAt(upgrade.project.treeOf(file), ...keys).flatMap(
    ({ start, end }) => readPep508(text.slice(start, end), start) ?? [],
  );
  return findPins(upgrade.name, file, entries);
}

function findPins(name: string, file: string, entries: readonly Entry[]): Pin[] {
  return entries.flatMap(({ name: listed, requirement }) =>
    requirement && pythonKey(listed) === pythonKey(name) ? [{ file, requirement }] : [],
  );
}

/** The lockfile has no ranges, but a parent in the project's virtual environment does. */
function isAllowedByInstalled({ project, source, name, to }: Upgrade, parent: Parent): boolean | undefined {
  const lib = path.join(path.dirname(source.file), '.venv', 'lib');
  const sites = [
    path.join(lib, '..', 'Lib', 'site-packages'),
    ...project.list(lib).map((python) => path.join(lib, python, 'site-packages')),
  ];
  const wanted = pythonKey(`${parent.name}-${parent.version ?? ''}.dist-info`);
  const [metadata = ''] = sites.flatMap((site) =>
    project
      .list(site)
      .filter((folder) => pythonKey(folder) === wanted)
      .map((folder) => project.textOf(path.join(site, folder, 'METADATA'))),
  );
  const needs = [...metadata.matchAll(/^Requires-Dist:(.*)/gm)].flatMap(
    ([, line = '']) => readPep508(line, 0) ?? [],
  );
  // Of several ranges for different platforms or extras, those for other versions than the locked one don't apply.
  const locked = source.graph.find(name, null).flatMap(({ version }) => version ?? []);
  const ranges = findPins(name, '', needs)
    .map(({ requirement }) => requirement.value)
    .filter((range) => locked.some((version) => allows('PyPI', range, version)));
  return ranges.length > 0 ? ranges.some((range) => allows('PyPI', range, to)) : undefined;
}

/** The requirements file that takes this one as its constraints. Installing those would add all that they name. */
function constrainedFile({ project, source }: Upgrade): string | undefined {
  const folder = path.dirname(source.file);
  return [folder, path.dirname(folder)]
    .flatMap((each) => project.list(each).map((name) => path.join(each, name)))
    .filter((file) => kindOfFile(file)?.format === 'requirements.txt')
    .find((file) => {
      const read = project.readIncluded(file, source.content);
      return (
        'graph' in read &&
        read.content.includes.some(
          (include) => include.isConstraint && path.resolve(path.dirname(file), include.path) === source.file,
        )
      );
    });
}
