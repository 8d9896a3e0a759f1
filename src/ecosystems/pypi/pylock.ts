import { itemsAt, membersAt, nodeAt, stringAt } from '../../syntax/tree';
import type { Listing } from '../dependency';
import { isDevExtra, pythonKey, pythonNeed } from './pep508';
import { lacksLastHashes, readTomlLock } from '../tomlLock';

/** The standard lockfile of PEP 751. */
export function readPylock(text: string): Listing {
  return readTomlLock(text, {
    title: 'a Python lockfile',
    table: 'packages',
    toKey: pythonKey,
    readSource(entry) {
      const isRemote = nodeAt(entry, 'vcs') ?? nodeAt(entry, 'archive');
      return nodeAt(entry, 'directory') ? 'workspace' : isRemote ? 'remote' : 'registry';
    },
    readNeeds: (entry) =>
      itemsAt(entry, 'dependencies').map((need) =>
        pythonNeed(stringAt(need, 'name'), stringAt(need, 'version')),
      ),
    readRegistry: (entry) => stringAt(entry, 'index'),
    readHashes: (entry) =>
      [nodeAt(entry, 'sdist'), ...itemsAt(entry, 'wheels')]
        .flatMap((file) => membersAt(file, 'hashes'))
        .map(({ key, value }) => `${key}:${stringAt(value) ?? ''}`),
    isCutOff: (entries) => lacksLastHashes(text, entries),
    isDev(entry) {
      const marker = stringAt(entry, 'marker') ?? '';
      const groups = [...marker.matchAll(/["']([\w.-]+)["'] in (?:dependency_groups|extras)/g)];
      return (groups.length > 0 && groups.every(([, group = '']) => isDevExtra(group))) || undefined;
    },
  });
}
