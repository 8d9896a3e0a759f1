import { copySpan, isText, membersAt } from '../../../syntax/tree';
import { hasFormat, updating } from '../../managers';
import type { PackageManager } from '../../packageManager';
import { pythonKey } from '../pep508';
import { dependencyGroup, findPyproject, overrideRange, satisfiesPython, toOverride } from './python';

const OVERRIDES = ['tool', 'pdm', 'resolution', 'overrides'];

export const pdm: PackageManager = {
  name: 'PDM',
  handles: hasFormat('pdm.lock'),
  ...updating((upgrade) => {
    // PDM looks for a direct dependency only in the group that it is given.
    const groups = upgrade.declarations.map((declaration) => dependencyGroup(upgrade, declaration));
    const group = groups.includes(undefined) ? undefined : groups[0];
    return {
      words: ['pdm', 'update', ...(group ? [`--group=${group.name}`] : [])],
      packages: [upgrade.name],
    };
  }),
  satisfies: satisfiesPython,
  findOverrides(upgrade) {
    const file = findPyproject(upgrade);
    return membersAt(upgrade.project.readTree(file), ...OVERRIDES).flatMap(({ key, value }) =>
      isText(value) && pythonKey(key) === pythonKey(upgrade.name)
        ? toOverride(upgrade, { file, requirement: { value: value.value, ...copySpan(value) } })
        : [],
    );
  },
  override(upgrade) {
    const keys = [...OVERRIDES, upgrade.name];
    return { edits: [{ kind: 'toml', file: findPyproject(upgrade), keys, value: overrideRange(upgrade) }] };
  },
};
