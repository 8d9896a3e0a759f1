import path from 'node:path';
import { satisfies as satisfiesPep440 } from '@renovatebot/pep440';
import satisfies from 'semver/functions/satisfies';
import type { Span } from '../../../base/span';
import { itemsAt, membersAt, nodeAt, type SyntaxNode } from '../../../syntax/tree';
import type { Entry } from '../../dependency';
import type { Declaration, Pin, Upgrade } from '../../packageManager';
import { nextMajor } from '../../requirements';
import { releaseNumbers } from '../../versions';
import { pythonKey } from '../pep508';

/** Poetry adds npm's `^`, `~` and `||`, and bare versions, to Python's own operators. */
export function satisfiesPython(ranges: string, version: string): boolean {
  return ranges
    .split(/\|\|?/)
    .map((range) => range.trim())
    .some((range) =>
      /^(?:\^|~(?!=))/.test(range)
        ? satisfies(releaseNumbers(version).join('.'), range)
        : ['', '*'].includes(range) || satisfiesPep440(version, range.replace(/^\d/, '==$&')),
    );
}

/** An override replaces every parent's range, so it needs an upper bound of its own. */
export function overrideRange({ to }: Upgrade): string {
  return `>=${to},<${nextMajor(to)}`;
}

/** An override that the project has. One exact version would keep later fixes out, so it becomes a range. */
export function toOverride(upgrade: Upgrade, pin: Pin): Pin & { parents: [] } {
  const isExact = /^(?:==)? *\d[\w.]*$/.test(pin.requirement.value);
  return { ...pin, parents: [], replacement: isExact ? overrideRange(upgrade) : undefined };
}

export function findPyproject({ source }: Pick<Upgrade, 'source'>): string {
  return path.join(path.dirname(source.file), 'pyproject.toml');
}

/** Undefined for a main dependency. */
export function dependencyGroup(
  { project }: Upgrade,
  { manifest, dependency: { span } }: Declaration,
): { name: string; isExtra?: boolean } | undefined {
  const root = project.readTree(manifest.file);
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

export function findPins(name: string, file: string, entries: readonly Entry[]): Pin[] {
  return entries.flatMap(({ name: listed, requirement }) =>
    requirement && pythonKey(listed) === pythonKey(name) ? [{ file, requirement }] : [],
  );
}
