import { parseJson } from '../../syntax/json';
import { membersAt, nodeAt, stringAt } from '../../syntax/tree';
import { type Entry, type Listing, notThisFormat } from '../dependency';
import { keyIn, nugetHashes, readNuGetNeeds } from './edges';

/** A package is listed once for each target framework. */
export function readPackagesLock(text: string): Listing {
  const root = parseJson(text);
  if (nodeAt(root, 'dependencies')?.kind !== 'table') {
    throw notThisFormat('a NuGet lockfile', '"dependencies"');
  }
  const entries = membersAt(root, 'dependencies').flatMap((target) =>
    membersAt(target.value).map(({ key: name, keySpan, value }): Entry => {
      const type = stringAt(value, 'type');
      return {
        name,
        version: stringAt(value, 'resolved') ?? null,
        requested: stringAt(value, 'requested'),
        span: keySpan,
        hashes: nugetHashes(stringAt(value, 'contentHash')),
        source: type === 'Project' ? 'workspace' : 'registry',
        direct: type === undefined ? undefined : type === 'Direct',
        keys: [keyIn(target.key, name)],
        needs: readNuGetNeeds(target.key, value),
      };
    }),
  );
  return { entries };
}
