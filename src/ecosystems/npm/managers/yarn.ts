import path from 'node:path';
import { relativePath, toolCommand } from '../../managers';
import type { Override, PackageManager, Parent, Upgrade } from '../../packageManager';
import type { ProjectFiles, SourceFile } from '../../projectFiles';
import { addOverrides, isOnlyCopy, overridesIn, RESOLUTIONS } from './overrides';
import { JAVASCRIPT_RULES, pinnedManager } from './packageJson';
import { resolveWithYarnBerry, resolveWithYarnClassic } from './resolvers';
import { yarnBerryTrial, yarnClassicTrial } from './trials';

export const yarnClassic: PackageManager = {
  name: 'Yarn',
  handles: (source, project) => yarnGeneration(source, project) === 'classic',
  resolve: resolveWithYarnClassic,
  trial: yarnClassicTrial,
  ...JAVASCRIPT_RULES,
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
  findOverrides: overridesIn(RESOLUTIONS),
  override(upgrade) {
    // No key names a version, so this would also be forced on the parent's next major version.
    if (upgrade.roots.some(({ change }) => change === 'major')) {
      return { edits: [], notes: ['not-editable'] };
    }
    return addResolutions(upgrade, ({ name }) => `**/${name}/${upgrade.name}`);
  },
};

export const yarnBerry: PackageManager = {
  name: 'Yarn',
  handles: (source, project) => yarnGeneration(source, project) === 'berry',
  resolve: resolveWithYarnBerry,
  trial: yarnBerryTrial,
  ...JAVASCRIPT_RULES,
  install: () => toolCommand('yarn install'),
  refresh: ({ name }) => toolCommand('yarn up --recursive', name),
  findOverrides: overridesIn(RESOLUTIONS),
  override(upgrade) {
    const { name, roots, parents } = upgrade;
    const byRange = ({ range = '' }: Parent): string => `${name}@npm:${range}`;
    if (roots.some(({ change }) => change === 'major')) {
      return addOverrides(
        upgrade,
        RESOLUTIONS,
        parents.map((parent) => [byRange(parent)]),
      );
    }
    const isOnlyVersion = (parent: Parent): boolean => upgrade.findCopies(parent.name).length === 1;
    return addResolutions(upgrade, (each) => (isOnlyVersion(each) ? `${each.name}/${name}` : byRange(each)));
  },
};

function yarnGeneration(source: SourceFile, project: ProjectFiles): 'classic' | 'berry' | undefined {
  if (source.kind.format === 'yarn.lock') {
    return /^"?__metadata"?:/m.test(source.text) ? 'berry' : 'classic';
  }
  const pinned = source.kind.format === 'package.json' ? pinnedManager({ source, project }) : undefined;
  return pinned?.name === 'yarn' ? (pinned.major > 1 ? 'berry' : 'classic') : undefined;
}

/** Yarn keeps the old version for any parent that a resolution leaves out, so all are named. */
function addResolutions(upgrade: Upgrade, keyOf: (parent: Parent) => string): Override | undefined {
  const keys = isOnlyCopy(upgrade) ? [upgrade.name] : [...new Set(upgrade.parents.map(keyOf))];
  return addOverrides(
    upgrade,
    RESOLUTIONS,
    keys.map((key) => [key]),
  );
}
