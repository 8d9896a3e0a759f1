import { itemsAt, membersAt, stringAt, type SyntaxNode } from '../../syntax/tree';
import type { Listing, Need } from '../dependency';
import { isDevExtra, pythonKey, pythonNeed } from './pep508';
import { readTomlLock } from '../tomlLock';

export function readUvLock(text: string): Listing {
  return readTomlLock(text, {
    title: 'a uv lockfile',
    keyOf: pythonKey,
    sourceOf(entry) {
      const type = membersAt(entry, 'source')[0]?.key ?? 'registry';
      return type === 'registry'
        ? type
        : ['editable', 'virtual', 'directory'].includes(type)
          ? 'workspace'
          : 'remote';
    },
    needsOf: (entry) => [
      ...itemsAt(entry, 'dependencies').map((need) => readNeed(need, false)),
      ...membersAt(entry, 'optional-dependencies').flatMap(({ key, value }) =>
        itemsAt(value).map((need) => readNeed(need, isDevExtra(key))),
      ),
      ...membersAt(entry, 'dev-dependencies').flatMap(({ value }) =>
        itemsAt(value).map((need) => readNeed(need, true)),
      ),
    ],
  });
}

function readNeed(need: SyntaxNode, dev: boolean): Need {
  return { ...pythonNeed(stringAt(need, 'name'), stringAt(need, 'version')), dev };
}
