import { parseJson } from '../../syntax/json';
import { membersAt, nodeAt, stringAt } from '../../syntax/tree';
import { type Entry, type Listing, notThisFormat } from '../dependency';
import { keyIn, readNuGetNeeds } from './edges';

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
  const entries = membersAt(root, 'targets').flatMap((target) =>
    membersAt(target.value).map(({ key, keySpan, value }): Entry => {
      const [name = '', version = null] = key.split('/');
      return {
        name,
        version,
        requested: direct.get(name.toLowerCase()),
        span: keySpan,
        source: stringAt(value, 'type') === 'project' ? 'workspace' : 'registry',
        direct: nodeAt(root, 'project') && direct.has(name.toLowerCase()),
        keys: [keyIn(target.key, name)],
        needs: readNuGetNeeds(target.key, value),
      };
    }),
  );
  return { entries };
}
