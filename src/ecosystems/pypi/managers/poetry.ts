import { hasFormat, toolCommand, updating } from '../../managers';
import type { PackageManager } from '../../packageManager';
import { dependencyGroup, overrideRange, satisfiesPython } from './python';
import { resolveWithPoetry, POETRY_TRIAL } from './lockTools';

export const poetry: PackageManager = {
  name: 'Poetry',
  handles: hasFormat('poetry.lock'),
  resolve: resolveWithPoetry,
  trial: POETRY_TRIAL,
  ...updating(({ name }) => toolCommand('poetry update', name)),
  updatesParents: true,
  satisfies: satisfiesPython,
  // Poetry has no overrides. A direct requirement makes it look for a parent that allows the version.
  override(upgrade) {
    const { name, declarations, roots } = upgrade;
    const isDev = roots.every(({ dependency }) => dependency.dev);
    const groups = roots.map((root) => (isDev ? dependencyGroup(upgrade, root) : undefined));
    const group = groups.some((each) => each?.isExtra) ? undefined : groups[0];
    const words = ['poetry', 'add', ...(group ? [`--group=${group.name}`] : [])];
    return declarations.length === 0
      ? { edits: [], command: { words, packages: [name + overrideRange(upgrade)] } }
      : undefined;
  },
};
