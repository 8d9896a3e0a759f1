import { parseJson } from '../../syntax/json';
import { membersAt, nodeAt, stringAt } from '../../syntax/tree';
import { type Entry, type Listing, notThisFormat } from '../dependency';
import { keyIn, nugetHashes, readNuGetNeeds } from './edges';

const LOCAL_TYPES = ['project', 'reference', 'referenceassembly'];

/** Reads the `App.deps.json` that a build writes beside `App.dll`. */
export function readDepsJson(text: string): Listing {
  const root = parseJson(text);
  if (nodeAt(root, 'libraries')?.kind !== 'table') {
    if (nodeAt(root, 'runtimeTarget')) {
      throw notThisFormat('a .NET dependency file', '"libraries"');
    }
    return { entries: [], isUnrelated: true };
  }
  // All targets are of one framework, so they make one graph.
  const needs = new Map(
    membersAt(root, 'targets')
      .flatMap(({ value }) => membersAt(value))
      .map(({ key, value }) => [key, readNuGetNeeds('', value)]),
  );
  const entries = membersAt(root, 'libraries').map(({ key, keySpan, value }): Entry => {
    const [name = '', version = ''] = key.split('/');
    return {
      // A self-contained program lists the runtime's package with this prefix.
      name: name.replace(/^runtimepack\./, ''),
      version: version || null,
      span: keySpan,
      source: LOCAL_TYPES.includes(stringAt(value, 'type') ?? '') ? 'workspace' : 'registry',
      keys: [keyIn('', name)],
      hashes: nugetHashes(stringAt(value, 'sha512')),
      // The build leaves out a package that adds no file to the program.
      needs: needs.get(key)?.map((need) => ({ ...need, mayBeUnlocked: true })),
    };
  });
  return { entries };
}
