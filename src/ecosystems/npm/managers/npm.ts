import { toolCommand } from '../../managers';
import type { PackageManager } from '../../packageManager';
import { addOverrides, OVERRIDES, overrideSelector, overridesIn } from './overrides';
import { JAVASCRIPT_RULES, nodeIn } from './packageJson';
import { resolveWithNpm } from './resolvers';
import { npmTrial } from './trials';

export const npm: PackageManager = {
  name: 'npm',
  handles: () => true,
  resolve: resolveWithNpm,
  trial: npmTrial,
  ...JAVASCRIPT_RULES,
  // Before version 11, `npm install` ignores a new override for a package that is already locked.
  install: ({ name, parents }) =>
    parents.length > 0 ? toolCommand('npm update', name) : toolCommand('npm install'),
  refresh: ({ name }) => toolCommand('npm update', name),
  findOverrides: overridesIn(OVERRIDES),
  override(upgrade, parents) {
    const key = overrideSelector(upgrade);
    // npm refuses a general override that differs from the project's own requirement.
    const isDeclared = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'].some(
      (section) => nodeIn(upgrade, ['package.json', section, upgrade.name]),
    );
    return addOverrides(upgrade, OVERRIDES, isDeclared ? parents.map(({ name }) => [name, key]) : [[key]]);
  },
};
