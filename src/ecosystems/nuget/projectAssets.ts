import { parseJson } from '../../syntax/json';
import { membersAt, nodeAt, stringAt } from '../../syntax/tree';
import { type Entry, type Listing, notThisFormat } from '../dependency';
import { keyIn, nugetHashes, readNuGetNeeds } from './edges';

/** Reads the graph that `dotnet restore` writes to `obj/`. */
export function readProjectAssets(text: string): Listing {
  const root = parseJson(text);
  if (nodeAt(root, 'targets')?.kind !== 'table') {
    throw notThisFormat('a NuGet assets file', '"targets"');
  }
  // A framework is spelled differently here and in "targets", so the direct dependencies go by name alone.
  const direct = new Map(
    membersAt(root, 'project', 'frameworks')
      .flatMap(({ value }) => membersAt(value, 'dependencies'))
      .map(({ key, value }) => [key.toLowerCase(), stringAt(value, 'version')]),
  );
  const libraries = new Map(membersAt(root, 'libraries').map(({ key, value }) => [key, value]));
  const entries = membersAt(root, 'targets').flatMap((target) =>
    membersAt(target.value).map(({ key, keySpan, value }): Entry => {
      const [name = '', version = null] = key.split('/');
      return {
        name,
        version,
        requested: direct.get(name.toLowerCase()),
        span: keySpan,
        hashes: nugetHashes(stringAt(libraries.get(key), 'sha512')),
        source: stringAt(value, 'type') === 'project' ? 'workspace' : 'registry',
        direct: nodeAt(root, 'project') && direct.has(name.toLowerCase()),
        keys: [keyIn(target.key, name)],
        needs: readNuGetNeeds(target.key, value),
      };
    }),
  );
  return { entries };
}
