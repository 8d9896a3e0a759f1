import { stringAt, stringsAt } from '../../syntax/tree';
import type { Entry, Listing } from '../dependency';
import { lacksLastHashes, readTomlLock } from '../tomlLock';

export function readCargoLock(text: string): Listing {
  return readTomlLock(text, {
    title: 'a Cargo lockfile',
    keyOf: (name) => name,
    sourceOf(entry) {
      const source = stringAt(entry, 'source');
      return source === undefined ? 'workspace' : /^(registry|sparse)\+/.test(source) ? 'registry' : 'remote';
    },
    readRegistry: (entry) => stringAt(entry, 'source'),
    hashesOf: (entry) => [stringAt(entry, 'checksum') ?? []].flat().map((hex) => `sha256:${hex}`),
    isCutOff: (entries) =>
      lacksLastHashes(text, entries) ||
      lacksLastSource(entries) ||
      (text.includes('@generated') && entries.every(({ source }) => source !== 'workspace')),
    needsOf: (entry) =>
      stringsAt(entry, 'dependencies').map((need) => ({ key: need.split(' ', 2).join(' ') })),
  });
}

/** A crate that lost its `source` reads as a local one. But a published crate does not depend on those. */
function lacksLastSource(entries: readonly Entry[]): boolean {
  const last = entries.at(-1);
  if (last?.source !== 'workspace' || last.needs?.length) {
    return false;
  }
  const needsLast = ({ source, needs = [] }: Entry): boolean =>
    source === 'registry' && needs.some(({ key }) => last.keys?.includes(key));
  return last.version === null || entries.some(needsLast);
}
