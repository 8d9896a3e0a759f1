import path from 'node:path';
import satisfies from 'semver/functions/satisfies';
import { membersAt, nodeAt, stringAt, type SyntaxNode } from '../../../syntax/tree';
import type { PackageManager, Upgrade } from '../../packageManager';
import { splitAtName } from '../specifier';

/** A file beside the lockfile, then keys in it. */
export type KeyPath = readonly [file: string, ...keys: string[]];

export type JavaScriptProject = Pick<Upgrade, 'project' | 'source'>;

const PATCH_TABLES: KeyPath[] = [
  ['package.json', 'patchedDependencies'],
  ['package.json', 'pnpm', 'patchedDependencies'],
  ['pnpm-workspace.yaml', 'patchedDependencies'],
];

/** What npm, pnpm, Yarn and Bun have in common. */
export const JAVASCRIPT_RULES: Pick<PackageManager, 'satisfies' | 'findObstacle' | 'listNotes'> = {
  satisfies: (range, version) => satisfies(version, range),
  findObstacle(upgrade) {
    const { name, parents, declarations, to } = upgrade;
    const pinned = pinnedManager(upgrade)?.name;
    const isManager = pinned === name || (pinned === 'pnpm' && name === '@pnpm/exe');
    return isManager && parents.length + declarations.length === 0
      ? { code: 'package-manager', command: `corepack use ${pinned}@${to}` }
      : undefined;
  },
  listNotes: (upgrade) => (isPatched(upgrade) ? ['patched'] : []),
};

export function fileBesideLockfile({ source }: JavaScriptProject, name: string): string {
  return path.join(path.dirname(source.file), name);
}

export function nodeIn(where: JavaScriptProject, [name, ...keys]: KeyPath): SyntaxNode | undefined {
  return nodeAt(where.project.readTree(fileBesideLockfile(where, name)), ...keys);
}

/** The package manager that `package.json` asks for. */
export function pinnedManager(where: JavaScriptProject): { name: string; major: number } | undefined {
  const field = (...keys: string[]): string | undefined => stringAt(nodeIn(where, ['package.json', ...keys]));
  const engine = ['name', 'version'].map((key) => field('devEngines', 'packageManager', key) ?? '');
  const [name, version] = splitAtName(field('packageManager') ?? engine.join('@'));
  return /^\w/.test(name) ? { name, major: parseInt(version.replace(/^\D+/, '')) } : undefined;
}

function isPatched(upgrade: Upgrade): boolean {
  const { project, source, name, from } = upgrade;
  const keys = PATCH_TABLES.flatMap((table) => membersAt(nodeIn(upgrade, table))).map(({ key }) =>
    splitAtName(key),
  );
  // The files of patch-package are named `@scope+name+1.2.3.patch`, after any parents and `++`.
  const patchName = `++${name.replace('/', '+')}+`;
  return (
    keys.some(([patched, range]) => patched === name && (from === null || satisfies(from, range))) ||
    project.list(fileBesideLockfile(upgrade, 'patches')).some((file) => `++${file}`.includes(patchName)) ||
    source.text
      .split(`\n"${name}@patch:`)
      .slice(1)
      .some((rest) => !/^[^\n]*builtin</.test(rest))
  );
}
