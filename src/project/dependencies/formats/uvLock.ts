import { itemsAt, membersAt, stringAt } from '../../syntax/tree';
import type { Listing } from '../dependency';
import { nameKey } from '../names';
import { readTomlLock } from './tomlLock';

export function readUvLock(text: string): Listing {
  return readTomlLock(text, {
    title: 'a uv lockfile',
    keyOf: (name) => nameKey('PyPI', name),
    sourceOf(entry) {
      const type = membersAt(entry, 'source')[0]?.key ?? 'registry';
      return type === 'registry'
        ? type
        : ['editable', 'virtual', 'directory'].includes(type)
          ? 'workspace'
          : 'remote';
    },
    needsOf(entry) {
      const groups = [...membersAt(entry, 'optional-dependencies'), ...membersAt(entry, 'dev-dependencies')];
      return [...itemsAt(entry, 'dependencies'), ...groups.flatMap(({ value }) => itemsAt(value))].map(
        (need) =>
          [nameKey('PyPI', stringAt(need, 'name') ?? ''), stringAt(need, 'version')]
            .filter(Boolean)
            .join(' '),
      );
    },
  });
}
