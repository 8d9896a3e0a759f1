import { hasFormat, toolCommand, updating } from '../managers';
import type { PackageManager } from '../packageManager';
import { compareVersions, isMajorUpgrade } from '../versions';
import { swiftIdentity } from './names';

/** What follows the lower bound in `"1.0.0"..<"2.0.0"`. */
const UPPER_BOUND = /^"\s*\.\.[.<]\s*"([^"]+)"/;

export const SWIFT_MANAGERS: PackageManager[] = [
  {
    name: 'SwiftPM',
    handles: hasFormat('Package.resolved'),
    ...updating(({ name }) => toolCommand('swift package update', swiftIdentity(name))),
    // The lockfile has no ranges, and nearly all packages use `from:`, which allows a whole major version.
    assumesAllowed: ({ ecosystem, from, to }) => from !== null && !isMajorUpgrade(ecosystem, from, to),
    // Only the lower bound is edited, so the upper one must allow the fix.
    isEditable({ manifest, dependency: { requirement } }, { ecosystem, to }) {
      const limit = UPPER_BOUND.exec(manifest.text.slice(requirement?.end))?.[1];
      return limit === undefined || compareVersions(ecosystem, to, limit) < 0;
    },
  },
];
