import path from 'node:path';
import type { ManifestEdit } from '../../model/fixPlan';
import { compareVersions, isMajorUpgrade } from '../../ecosystems/versions';
import { allows } from '../edits/allows';
import { readOverrides } from '../edits/npmOverrides';
import { nodeAt, stringAt, type SyntaxNode } from '../../syntax/tree';
import type { Parent } from '../installation';
import { toolCommand, type Manager, type Override, relativePath, type Upgrade } from './manager';

/** A table of overrides: its file beside the lockfile, then its keys. */
type Table = readonly [file: string, ...keys: string[]];

const OVERRIDES: Table = ['package.json', 'overrides'];
const RESOLUTIONS: Table = ['package.json', 'resolutions'];
const PNPM_FIELD: Table = ['package.json', 'pnpm', 'overrides'];
const PNPM_WORKSPACE: Table = ['pnpm-workspace.yaml', 'overrides'];

export const npm: Manager = {
  // Before version 11, `npm install` ignores a new override for a package that is already locked.
  install: ({ name, parents }) =>
    parents.length > 0 ? toolCommand('npm update', name) : toolCommand('npm install'),
  refresh: ({ name }) => toolCommand('npm update', name),
  overridesOf: overridesIn(OVERRIDES),
  override(upgrade, parents) {
    const key = overrideSelector(upgrade);
    // npm refuses a general override that differs from the project's own requirement.
    const isDeclared = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'].some(
      (section) => nodeIn(upgrade, ['package.json', section, upgrade.name]),
    );
    return add(upgrade, OVERRIDES, isDeclared ? parents.map(({ name }) => [name, key]) : [[key]]);
  },
};

export const pnpm: Manager = {
  install: (upgrade) => (upgrade.parents.length > 0 ? pnpmUpdate(upgrade) : toolCommand('pnpm install')),
  refresh: pnpmUpdate,
  allows(upgrade, { name, version }) {
    // The lockfile has no ranges, but an installed parent does.
    const store = path.join(path.dirname(upgrade.source.file), 'node_modules', '.pnpm');
    const id = `${name.replace('/', '+')}@${version ?? ''}`;
    const folder = upgrade.project.list(store).find((each) => each === id || each.startsWith(`${id}_`));
    const file = folder && path.join('node_modules', '.pnpm', folder, 'node_modules', name, 'package.json');
    const range = ['dependencies', 'optionalDependencies', 'peerDependencies']
      .map((section) => file && stringAt(nodeIn(upgrade, [file, section, upgrade.name])))
      .find(Boolean);
    return range ? allows('npm', range, upgrade.to) : undefined;
  },
  overridesOf: overridesIn(PNPM_WORKSPACE, PNPM_FIELD, RESOLUTIONS),
  override(upgrade) {
    const tables = pnpmTables(upgrade);
    const isNewWorkspace = tables.includes(PNPM_WORKSPACE) && !nodeIn(upgrade, PNPM_WORKSPACE);
    return {
      edits: [
        ...(isNewWorkspace ? startWorkspaceFile(upgrade) : []),
        ...tables.flatMap((table) => add(upgrade, table, [[overrideSelector(upgrade)]])?.edits ?? []),
      ],
      notes: tables.length > 1 && isNewWorkspace ? ['pnpm-version-unknown'] : [],
      command: toolCommand('pnpm install'),
    };
  },
};

export const yarnClassic: Manager = {
  // In a member's folder, Yarn 1 does not apply the workspace's resolutions.
  install({ source }, folder) {
    const root = relativePath(folder, path.dirname(source.file));
    return { words: ['yarn', ...(root ? ['--cwd', root] : []), 'install'], packages: [] };
  },
  refresh({ roots, declarations, members }) {
    // `yarn upgrade` reaches a transitive package only through an unedited parent, and not in a workspace.
    const canUpgrade =
      members.length === 1 && declarations.length === 0 && roots.every(({ change }) => !change);
    const names = roots.map(({ dependency }) => dependency.keys?.[0] ?? dependency.name);
    return canUpgrade && names.length > 0 ? toolCommand('yarn upgrade', ...new Set(names)) : undefined;
  },
  overridesOf: overridesIn(RESOLUTIONS),
  override(upgrade) {
    // No key names a version, so this would also be forced on the parent's next major version.
    if (upgrade.roots.some(({ change }) => change === 'major')) {
      return { edits: [], notes: ['not-editable'] };
    }
    return addResolutions(upgrade, ({ name }) => `**/${name}/${upgrade.name}`);
  },
};

export const yarnBerry: Manager = {
  install: () => toolCommand('yarn install'),
  refresh: ({ name }) => toolCommand('yarn up --recursive', name),
  overridesOf: overridesIn(RESOLUTIONS),
  override(upgrade) {
    const { name, roots, parents } = upgrade;
    const byRange = ({ range = '' }: Parent): string => `${name}@npm:${range}`;
    if (roots.some(({ change }) => change === 'major')) {
      return add(
        upgrade,
        RESOLUTIONS,
        parents.map((parent) => [byRange(parent)]),
      );
    }
    const isOnlyVersion = (parent: Parent): boolean =>
      upgrade.source.graph.find(parent.name, null).length === 1;
    return addResolutions(upgrade, (each) => (isOnlyVersion(each) ? `${each.name}/${name}` : byRange(each)));
  },
};

export const bun: Manager = {
  install: () => toolCommand('bun install'),
  overridesOf: overridesIn(OVERRIDES, RESOLUTIONS),
  // Bun's overrides apply to every copy.
  override: (upgrade) =>
    isOnlyCopy(upgrade)
      ? add(upgrade, nodeIn(upgrade, RESOLUTIONS) ? RESOLUTIONS : OVERRIDES, [[upgrade.name]])
      : undefined,
};

export const withoutLockfile: Manager = {
  install(upgrade) {
    const declared = stringAt(nodeIn(upgrade, ['package.json', 'packageManager']));
    return toolCommand(
      `${['pnpm', 'yarn', 'bun'].find((name) => declared?.startsWith(`${name}@`)) ?? 'npm'} install`,
    );
  },
};

function pnpmUpdate({ name, members }: Upgrade): ReturnType<typeof toolCommand> {
  return toolCommand(members.length > 1 ? 'pnpm update --recursive' : 'pnpm update', name);
}

/** pnpm 9 refuses a workspace file without `packages`. */
function startWorkspaceFile({ project, source }: Upgrade): ManifestEdit[] {
  const file = path.join(path.dirname(source.file), PNPM_WORKSPACE[0]);
  return project.textOf(file) ? [] : [{ kind: 'replace', file, start: 0, end: 0, text: 'packages: []\n' }];
}

/** pnpm reads overrides from `package.json` up to version 10, and from its workspace file from 10.5. */
function pnpmTables(upgrade: Upgrade): Table[] {
  const version = [
    stringAt(nodeIn(upgrade, ['package.json', 'packageManager'])),
    stringAt(nodeIn(upgrade, ['node_modules/.modules.yaml', 'packageManager'])),
  ].find((each) => each?.startsWith('pnpm@'));
  const major = parseInt(version?.slice('pnpm@'.length) ?? '');
  if (major >= 11) {
    return [PNPM_WORKSPACE];
  }
  // One file's overrides replace those of the other, so a new one goes where the others are.
  const used = [PNPM_WORKSPACE, PNPM_FIELD].filter((table) => nodeIn(upgrade, table));
  if (used.length > 0) {
    return used;
  }
  const isOld = /^lockfileVersion: '?[1-8]\./m.test(upgrade.source.text);
  const hasSettings = [RESOLUTIONS, ['package.json', 'pnpm'] as const].some((each) => nodeIn(upgrade, each));
  return major < 11 || isOld || hasSettings ? [PNPM_FIELD] : [PNPM_FIELD, PNPM_WORKSPACE];
}

/**
 * Limits an override to the affected versions. So it leaves other copies alone, and does not hold the
 * package back once its parent is upgraded.
 */
function overrideSelector({ name, from, to, source }: Upgrade): string {
  if (from === null) {
    return `${name}@<${to}`;
  }
  const [end = to] = source.graph
    .find(name, null)
    .flatMap(({ version }) => version ?? [])
    .filter((version) => isMajorUpgrade('npm', from, version) && compareVersions('npm', version, from) > 0)
    .concat(to)
    .sort((a, b) => compareVersions('npm', a, b));
  return `${name}@>=${from} <${end}`;
}

function isOnlyCopy({ source, name, entries, declarations }: Upgrade): boolean {
  return source.graph.find(name, null).length === entries.length && declarations.length === 0;
}

/** Yarn keeps the old version for any parent that a resolution leaves out, so all are named. */
function addResolutions(upgrade: Upgrade, keyOf: (parent: Parent) => string): Override | undefined {
  const keys = isOnlyCopy(upgrade) ? [upgrade.name] : [...new Set(upgrade.parents.map(keyOf))];
  return add(
    upgrade,
    RESOLUTIONS,
    keys.map((key) => [key]),
  );
}

function add(upgrade: Upgrade, [name, ...table]: Table, entries: readonly string[][]): Override | undefined {
  const file = path.join(path.dirname(upgrade.source.file), name);
  const kind = name.endsWith('.json') ? 'json' : 'yaml';
  const edits = entries.map((keys): ManifestEdit => ({
    kind,
    file,
    keys: [...table, ...keys],
    value: upgrade.to,
  }));
  return kind === 'yaml' || nodeIn(upgrade, [name]) ? { edits } : undefined;
}

function overridesIn(...tables: Table[]): Manager['overridesOf'] {
  return (upgrade) =>
    tables.flatMap((table) => {
      const file = path.join(path.dirname(upgrade.source.file), table[0]);
      const { name, from, to } = upgrade;
      const hasOneCopy = upgrade.source.graph.find(name, null).length === upgrade.entries.length;
      return readOverrides(upgrade.project.textOf(file) ?? '', nodeIn(upgrade, table))
        .filter((entry) => entry.name === name && !entry.requirement.value.startsWith('$'))
        .filter(
          ({ requirement: { value } }) =>
            hasOneCopy || [from, to].some((each) => each && allows('npm', value, each)),
        )
        .map(({ requirement, parents }) => ({ file, requirement, parents }));
    });
}

function nodeIn({ project, source }: Upgrade, [name, ...keys]: Table): SyntaxNode | undefined {
  return nodeAt(project.treeOf(path.join(path.dirname(source.file), name)), ...keys);
}
