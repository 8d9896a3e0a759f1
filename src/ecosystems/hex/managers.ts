import { hasFormat, toolCommand, updating } from '../managers';
import type { PackageManager } from '../packageManager';
import { isPlainRange, rulesOut } from '../requirements';
import { HEX_META } from './meta';

export const HEX_MANAGERS: PackageManager[] = [
  {
    name: 'Mix',
    handles: hasFormat('mix.lock'),
    // Mix knows a package by its application's name.
    ...updating(({ name, entries }) => toolCommand('mix deps.update', entries[0]?.alias ?? name)),
    satisfies(written, version) {
      const range = written.replace(/\bor\b/g, '||').replace(/\band\b/g, ',');
      return isPlainRange(range, version) && !rulesOut(HEX_META.name, range, version);
    },
  },
];
