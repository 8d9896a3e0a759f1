import { toolCommand } from '../../managers';
import type { PackageManager } from '../../packageManager';
import { npm } from './npm';
import { addOverrides, isOnlyCopy, OVERRIDES, overridesIn, RESOLUTIONS } from './overrides';
import { JAVASCRIPT_RULES, nodeIn, pinnedManager } from './packageJson';
import { pnpm } from './pnpm';
import { yarnBerry, yarnClassic } from './yarn';

const bun: PackageManager = {
  name: 'Bun',
  handles: (source, project) =>
    source.kind.format === 'bun.lock' ||
    (source.kind.format === 'package.json' && pinnedManager({ source, project })?.name === 'bun'),
  ...JAVASCRIPT_RULES,
  install: () => toolCommand('bun install'),
  findOverrides: overridesIn(OVERRIDES, RESOLUTIONS),
  // Bun's overrides apply to every copy.
  override: (upgrade) =>
    isOnlyCopy(upgrade)
      ? addOverrides(upgrade, nodeIn(upgrade, RESOLUTIONS) ? RESOLUTIONS : OVERRIDES, [[upgrade.name]])
      : undefined,
};

export const NPM_MANAGERS = [pnpm, yarnBerry, yarnClassic, bun, npm];
