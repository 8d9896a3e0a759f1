import { itemsAt, membersAt, stringAt, stringsAt } from '../../syntax/tree';
import type { Listing } from '../dependency';
import { isPreinstalled, listHashes, pythonKey } from './pep508';
import { readTomlLock } from '../tomlLock';

export function readPoetryLock(text: string): Listing {
  return readTomlLock(text, {
    title: 'a Poetry lockfile',
    toKey: pythonKey,
    readSource(entry) {
      // `legacy` is any index but PyPI itself.
      const type = stringAt(entry, 'source', 'type')?.toLowerCase() ?? 'legacy';
      return ['legacy', 'pypi', ''].includes(type)
        ? 'registry'
        : type === 'directory'
          ? 'workspace'
          : 'remote';
    },
    readNeeds: (entry) =>
      membersAt(entry, 'dependencies').map(({ key, value }) => ({
        key: pythonKey(key),
        range: stringAt(value) ?? stringAt(value, 'version'),
        kind: stringAt(value, 'optional') === 'true' ? 'extra' : undefined,
        // A table or a list has a condition.
        mayBeUnlocked: value.kind !== 'scalar' || isPreinstalled(key),
      })),
    readRegistry: (entry) => stringAt(entry, 'source', 'url') ?? 'pypi',
    readHashes: (entry) => listHashes(itemsAt(entry, 'files')),
    isCutOff: () => /@generated|^python-versions/m.test(text) && !/^\[metadata\]/m.test(text),
    isDev(entry) {
      // Poetry wrote `category` up to 1.4, and writes `groups` from 2.0.
      const category = stringAt(entry, 'category');
      const groups = category ? [category] : stringsAt(entry, 'groups');
      return groups.length > 0 ? !groups.includes('main') : undefined;
    },
  });
}
