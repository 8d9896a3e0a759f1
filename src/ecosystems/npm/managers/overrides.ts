import satisfies from 'semver/functions/satisfies';
import valid from 'semver/functions/valid';
import { lineFinder } from '../../../base/span';
import type { ManifestEdit } from '../../../model/fixPlan';
import { isText, membersAt, type SyntaxNode } from '../../../syntax/tree';
import type { Requirement } from '../../../model/graph';
import type { Override, PackageManager, Upgrade } from '../../packageManager';
import type { TrialTool } from '../../trialTool';
import { compareVersions, isMajorUpgrade } from '../../versions';
import { npmEntry } from '../entry';
import { fileBesideLockfile, type JavaScriptProject, type KeyPath, nodeIn } from './packageJson';

export const OVERRIDES: KeyPath = ['package.json', 'overrides'];
export const RESOLUTIONS: KeyPath = ['package.json', 'resolutions'];
export const PNPM_FIELD: KeyPath = ['package.json', 'pnpm', 'overrides'];
export const PNPM_WORKSPACE: KeyPath = ['pnpm-workspace.yaml', 'overrides'];

/** An entry of npm's or pnpm's `overrides`, or of Yarn's `resolutions`. */
interface OverrideEntry {
  readonly file: string;
  /** From the root of the file. */
  readonly keys: readonly string[];
  readonly name: string;
  /** The packages below which it applies. Empty if it applies everywhere. */
  readonly parents: readonly string[];
  readonly requirement: Requirement;
}

/** @param entries The keys of each, within the table. */
export function addOverrides(
  upgrade: Upgrade,
  [name, ...table]: KeyPath,
  entries: readonly string[][],
): Override | undefined {
  const file = fileBesideLockfile(upgrade, name);
  const kind = fileLanguage(name);
  const value = caretRange(upgrade);
  const edits = entries.map((keys): ManifestEdit => ({ kind, file, keys: [...table, ...keys], value }));
  return kind === 'yaml' || nodeIn(upgrade, [name]) ? { edits } : undefined;
}

/** One exact version would keep later fixes out, and `^0.0.3` is one exact version. */
function caretRange({ to }: Upgrade): string {
  return `${to.startsWith('0.0.') ? '~' : '^'}${to}`;
}

/**
 * Limits an override to the affected versions. So it leaves other copies alone, and does not hold the
 * package back once its parent is upgraded.
 */
export function overrideSelector({ name, from, to, findCopies }: Upgrade): string {
  if (from === null) {
    return `${name}@<${to}`;
  }
  const [end = to] = findCopies(name)
    .flatMap(({ version }) => version ?? [])
    .filter((version) => isMajorUpgrade('npm', from, version) && compareVersions('npm', version, from) > 0)
    .concat(to)
    .sort((a, b) => compareVersions('npm', a, b));
  return `${name}@>=${from} <${end}`;
}

export function isOnlyCopy({ findCopies, name, entries, declarations }: Upgrade): boolean {
  return findCopies(name).length === entries.length && declarations.length === 0;
}

export function overridesIn(...tables: KeyPath[]): PackageManager['findOverrides'] {
  return (upgrade) => {
    const { name, from, to, entries, declarations, findCopies } = upgrade;
    const hasOneCopy = findCopies(name).length === entries.length;
    return readOverrides(upgrade, tables)
      .filter(
        ({ name: overridden, requirement: { value } }) =>
          overridden === name && (hasOneCopy || [from, to].some((each) => each && satisfies(each, value))),
      )
      .map((each) =>
        // npm refuses an override that differs from the project's own requirement.
        declarations.length === 0 && valid(each.requirement.value)
          ? { ...each, replacement: caretRange(upgrade) }
          : each,
      );
  };
}

export function removableOverridesIn(...tables: KeyPath[]): TrialTool['listOverrides'] {
  return (trial) =>
    readOverrides(trial, tables).map(({ file, keys, name, requirement }) => ({
      name,
      removal: { kind: 'remove', file, language: fileLanguage(file), keys },
      line: lineFinder(trial.project.readText(file) ?? '')(requirement.start),
    }));
}

function fileLanguage(file: string): 'json' | 'yaml' {
  return file.endsWith('.json') ? 'json' : 'yaml';
}

/** Those that set a range. One that refers to a dependency's range, or puts another package in, is left out. */
function readOverrides(where: JavaScriptProject, tables: readonly KeyPath[]): OverrideEntry[] {
  return tables.flatMap((table) => {
    const [fileName, ...tableKeys] = table;
    const file = fileBesideLockfile(where, fileName);
    const text = where.project.readText(file) ?? '';
    const read = (node: SyntaxNode | undefined, keys: string[], above: string[]): OverrideEntry[] =>
      membersAt(node).flatMap(({ key, keySpan, value }) => {
        // npm's `.` is the package of the enclosing key.
        const names = key === '.' ? above : [...above, ...namesIn(key)];
        if (!isText(value)) {
          return read(value, [...keys, key], names);
        }
        const { name, requirement } = npmEntry(text, names.at(-1) ?? '', keySpan, value);
        return requirement && !/^[$-]/.test(requirement.value)
          ? [{ file, keys: [...keys, key], name, parents: names.slice(0, -1), requirement }]
          : [];
      });
    return read(nodeIn(where, table), tableKeys, []);
  });
}

/** The packages in a key such as Yarn's `express/qs` or pnpm's `express@4>qs@<6.7.3`. */
function namesIn(key: string): string[] {
  return key
    .split(/(?<=[^ |@])>/)
    .flatMap((part) => [...part.matchAll(/((?:@[^/@]+\/)?[^/@]+)(?:@[^/]*)?/g)])
    .flatMap(([, name = '']) => (name.startsWith('*') ? [] : name));
}
