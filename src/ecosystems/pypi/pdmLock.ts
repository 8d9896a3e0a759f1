import { itemsAt, nodeAt, stringAt, stringsAt } from '../../syntax/tree';
import type { Listing } from '../dependency';
import { isDevExtra, isPreinstalled, listHashes, pythonKey, readPep508, sourceOfLocation } from './pep508';
import { lacksLastHashes, readTomlLock } from '../tomlLock';

export function readPdmLock(text: string): Listing {
  return readTomlLock(text, {
    title: 'a PDM lockfile',
    toKey: pythonKey,
    readSource(entry) {
      const path = stringAt(entry, 'path');
      const isRemote = ['git', 'hg', 'svn', 'bzr', 'url'].some((key) => nodeAt(entry, key));
      return path !== undefined ? sourceOfLocation(path) : isRemote ? 'remote' : 'registry';
    },
    readNeeds: (entry) =>
      stringsAt(entry, 'dependencies')
        .flatMap((need) => readPep508(need, 0) ?? [])
        .map(({ name, requirement, mayBeUnlocked }) => ({
          key: pythonKey(name),
          range: requirement?.value,
          mayBeUnlocked: mayBeUnlocked === true || isPreinstalled(name),
        })),
    readHashes: (entry) => listHashes(itemsAt(entry, 'files')),
    isCutOff: (entries) => lacksLastHashes(text, entries),
    isDev(entry) {
      // Any other group may be an extra. Only the manifest tells.
      const groups = stringsAt(entry, 'groups');
      return groups.includes('default')
        ? false
        : (groups.length > 0 && groups.every(isDevExtra)) || undefined;
    },
  });
}
