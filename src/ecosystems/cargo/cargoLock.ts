import { stringAt, stringsAt } from '../../syntax/tree';
import type { Entry, Listing } from '../dependency';
import { lacksLastHashes, readTomlLock } from '../tomlLock';

export function readCargoLock(text: string): Listing {
  return readTomlLock(text, {
    title: 'a Cargo lockfile',
    toKey: (name) => name,
    readSource(entry) {
      const source = stringAt(entry, 'source');
      return source === undefined ? 'workspace' : /^(registry|sparse)\+/.test(source) ? 'registry' : 'remote';
    },
    readRegistry: (entry) => stringAt(entry, 'source'),
    readHashes: (entry) => [stringAt(entry, 'checksum') ?? []].flat().map((hex) => `sha256:${hex}`),
    isCutOff: (entries) =>
      lacksLastHashes(text, entries) ||
      lacksLastSource(entries) ||
      lacksLastNeeds(entries) ||
      (text.includes('@generated') && entries.every(({ source }) => source !== 'workspace')),
    readNeeds: (entry) =>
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

/** Cargo keeps no crate that nothing needs. So such a crate was needed by the last one, which lost its list. */
function lacksLastNeeds(entries: readonly Entry[]): boolean {
  const needed = new Set(entries.flatMap(({ needs = [] }) => needs.map(({ key }) => key)));
  return (
    entries.at(-1)?.needs?.length === 0 &&
    entries.some(({ source, needs }) => source === 'workspace' && needs?.length) &&
    entries.some(({ source, keys = [] }) => source !== 'workspace' && !keys.some((key) => needed.has(key)))
  );
}
