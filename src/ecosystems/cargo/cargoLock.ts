import { stringAt, stringsAt } from '../../syntax/tree';
import type { Listing } from '../dependency';
import { readTomlLock } from '../tomlLock';

export function readCargoLock(text: string): Listing {
  return readTomlLock(text, {
    title: 'a Cargo lockfile',
    keyOf: (name) => name,
    sourceOf(entry) {
      const source = stringAt(entry, 'source');
      return source === undefined ? 'workspace' : /^(registry|sparse)\+/.test(source) ? 'registry' : 'remote';
    },
    needsOf: (entry) =>
      stringsAt(entry, 'dependencies').map((need) => ({ key: need.split(' ', 2).join(' ') })),
  });
}
