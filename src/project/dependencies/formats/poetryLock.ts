import { membersAt, stringAt } from '../../syntax/tree';
import type { Listing } from '../dependency';
import { nameKey } from '../names';
import { readTomlLock } from './tomlLock';

export function readPoetryLock(text: string): Listing {
  return readTomlLock(text, {
    title: 'a Poetry lockfile',
    keyOf: (name) => nameKey('PyPI', name),
    sourceOf(entry) {
      // `legacy` is any index but PyPI itself.
      const type = stringAt(entry, 'source', 'type') ?? 'legacy';
      return type === 'legacy' ? 'registry' : type === 'directory' ? 'workspace' : 'remote';
    },
    needsOf: (entry) => membersAt(entry, 'dependencies').map(({ key }) => nameKey('PyPI', key)),
  });
}
