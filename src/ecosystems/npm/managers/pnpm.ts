import path from 'node:path';
import type { ManifestEdit } from '../../../model/fixPlan';
import { stringAt } from '../../../syntax/tree';
import { toolCommand } from '../../managers';
import type { Command, PackageManager, Upgrade } from '../../packageManager';
import {
  addOverrides,
  overrideSelector,
  overridesIn,
  PNPM_FIELD,
  PNPM_WORKSPACE,
  RESOLUTIONS,
} from './overrides';
import { fileBesideLockfile, JAVASCRIPT_RULES, type KeyPath, nodeIn, pinnedManager } from './packageJson';
import { resolveWithPnpm } from './resolvers';
import { pnpmTrial } from './trials';

export const pnpm: PackageManager = {
  name: 'pnpm',
  handles: (source, project) =>
    source.kind.format.startsWith('pnpm-') ||
    (source.kind.format === 'package.json' &&
      (pinnedManager({ source, project })?.name === 'pnpm' ||
        project.readText(fileBesideLockfile({ source, project }, 'pnpm-workspace.yaml')) !== undefined)),
  resolve: resolveWithPnpm,
  trial: pnpmTrial,
  ...JAVASCRIPT_RULES,
  install: (upgrade) => (upgrade.parents.length > 0 ? pnpmUpdate(upgrade) : toolCommand('pnpm install')),
  refresh: pnpmUpdate,
  findRanges(upgrade, { name, version }) {
    // The lockfile has no ranges, but an installed parent does.
    const store = path.join('node_modules', '.pnpm');
    const id = `${name.replace('/', '+')}@${version ?? ''}`;
    const folder = upgrade.project
      .list(fileBesideLockfile(upgrade, store))
      .find((each) => each === id || each.startsWith(`${id}_`));
    const file = folder && path.join(store, folder, 'node_modules', name, 'package.json');
    return ['dependencies', 'optionalDependencies', 'peerDependencies']
      .flatMap((section) => (file ? (stringAt(nodeIn(upgrade, [file, section, upgrade.name])) ?? []) : []))
      .slice(0, 1);
  },
  findOverrides: overridesIn(PNPM_WORKSPACE, PNPM_FIELD, RESOLUTIONS),
  override(upgrade) {
    const tables = pnpmTables(upgrade);
    const isNewWorkspace = tables.includes(PNPM_WORKSPACE) && !nodeIn(upgrade, PNPM_WORKSPACE);
    return {
      edits: [
        ...(isNewWorkspace ? startWorkspaceFile(upgrade) : []),
        ...tables.flatMap(
          (table) => addOverrides(upgrade, table, [[overrideSelector(upgrade)]])?.edits ?? [],
        ),
      ],
      notes: tables.length > 1 && isNewWorkspace ? ['pnpm-version-unknown'] : [],
      command: toolCommand('pnpm install'),
    };
  },
};

function pnpmUpdate({ name, members }: Upgrade): Command {
  return toolCommand(members.length > 1 ? 'pnpm update --recursive' : 'pnpm update', name);
}

/** pnpm 9 refuses a workspace file without `packages`. */
function startWorkspaceFile(upgrade: Upgrade): ManifestEdit[] {
  const file = fileBesideLockfile(upgrade, PNPM_WORKSPACE[0]);
  return upgrade.project.readText(file)
    ? []
    : [{ kind: 'replace', file, start: 0, end: 0, text: 'packages: []\n' }];
}

/** pnpm reads overrides from `package.json` up to version 10, and from its workspace file from 10.5. */
function pnpmTables(upgrade: Upgrade): KeyPath[] {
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
