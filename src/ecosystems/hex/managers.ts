import { hasFormat, toolCommand, updating } from '../managers';
import type { PackageManager } from '../packageManager';

export const HEX_MANAGERS: PackageManager[] = [
  {
    name: 'Mix',
    handles: hasFormat('mix.lock'),
    // Mix knows a package by its application's name.
    ...updating(({ name, entries }) => toolCommand('mix deps.update', entries[0]?.alias ?? name)),
  },
];
