import { hasFormat, toolCommand, updating } from '../managers';
import type { PackageManager, Upgrade } from '../packageManager';
import { isMajorUpgrade } from '../versions';

/** `dart pub` can't resolve a project that needs the Flutter SDK. */
function pubCommand({ source }: Upgrade): string {
  return /^\s+flutter:/m.test(source.text) ? 'flutter pub' : 'dart pub';
}

export const PUB_MANAGERS: PackageManager[] = [
  {
    name: 'Pub',
    handles: hasFormat('pubspec.lock'),
    ...updating((upgrade) => toolCommand(`${pubCommand(upgrade)} upgrade`, upgrade.name)),
    // The lockfile has no ranges, and nearly all packages use a caret.
    assumesAllowed: ({ ecosystem, from, to }) => from !== null && !isMajorUpgrade(ecosystem, from, to),
  },
];
