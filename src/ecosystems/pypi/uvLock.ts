import { itemsAt, membersAt, nodeAt, stringAt, type SyntaxNode } from '../../syntax/tree';
import type { Listing, Need } from '../dependency';
import { isDevExtra, listHashes, pythonKey, pythonNeed } from './pep508';
import { lacksLastHashes, readTomlLock } from '../tomlLock';

export function readUvLock(text: string): Listing {
  return readTomlLock(text, {
    title: 'a uv lockfile',
    toKey: pythonKey,
    readSource(entry) {
      const type = membersAt(entry, 'source')[0]?.key ?? 'registry';
      return type === 'registry'
        ? type
        : ['editable', 'virtual', 'directory'].includes(type)
          ? 'workspace'
          : 'remote';
    },
    readNeeds: (entry) => [
      ...itemsAt(entry, 'dependencies').map((need) => readNeed(need, false)),
      ...membersAt(entry, 'optional-dependencies').flatMap(({ key, value }) =>
        itemsAt(value).map((need) => ({ ...readNeed(need, isDevExtra(key)), kind: 'extra' as const })),
      ),
      ...membersAt(entry, 'dev-dependencies').flatMap(({ value }) =>
        itemsAt(value).map((need) => readNeed(need, true)),
      ),
      ...listLeftOut(entry),
    ],
    readRegistry: (entry) => stringAt(entry, 'source', 'registry'),
    readHashes: (entry) => listHashes([nodeAt(entry, 'sdist'), ...itemsAt(entry, 'wheels')]),
    // The project itself is one of the packages, unless it has only a workspace or dependency groups.
    isCutOff: (entries) =>
      lacksLastHashes(text, entries) ||
      (/^requires-python/m.test(text) &&
        !/^\[manifest\b/m.test(text) &&
        entries.every(({ source }) => source !== 'workspace')),
  });
}

/** What the project asks for under a marker, which its versions of Python may never meet. The key leads nowhere. */
function listLeftOut(entry: SyntaxNode): Need[] {
  const groups = membersAt(entry, 'metadata', 'requires-dev').map(({ value }) => value);
  return [nodeAt(entry, 'metadata', 'requires-dist'), ...groups]
    .flatMap((list) => itemsAt(list))
    .filter((need) => nodeAt(need, 'marker'))
    .map((need) => ({ key: '', name: stringAt(need, 'name'), mayBeUnlocked: true }));
}

function readNeed(need: SyntaxNode, dev: boolean): Need {
  return { ...pythonNeed(stringAt(need, 'name'), stringAt(need, 'version')), dev };
}
