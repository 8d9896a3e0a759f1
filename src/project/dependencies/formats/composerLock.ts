import { parseJson } from '../../syntax/json';
import { itemsAt, nodeAt, spanOf, stringAt, textAt } from '../../syntax/tree';
import { type Entry, type Listing, notThisFormat } from '../dependency';

export function readComposerLock(text: string): Listing {
  const root = parseJson(text);
  if (nodeAt(root, 'packages')?.kind !== 'list') {
    throw notThisFormat('a Composer lockfile', 'list of "packages"');
  }
  const packages = [...itemsAt(root, 'packages'), ...itemsAt(root, 'packages-dev')];
  // Packagist's packages come from git too, but have an address that counts their installs. A mirror's may not.
  const registryShows = packages.some((each) => nodeAt(each, 'notification-url'));
  const entries = packages.flatMap((each): Entry[] => {
    const name = textAt(each, 'name');
    const version = stringAt(each, 'version') ?? '';
    const isRemote = registryShows && nodeAt(each, 'source') && !nodeAt(each, 'notification-url');
    const source = stringAt(each, 'dist', 'type') === 'path' ? 'workspace' : isRemote ? 'remote' : 'registry';
    const isRelease = /^v?\d/.test(version) && !version.endsWith('-dev');
    return name
      ? [{ name: name.value, version: isRelease ? version : null, span: spanOf(name), source }]
      : [];
  });
  return { entries };
}
