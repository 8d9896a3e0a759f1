import { parseJson } from '../../syntax/json';
import { membersAt, nodeAt, stringAt, type SyntaxNode } from '../../syntax/tree';
import { type Entry, type Listing, type Need, notThisFormat } from '../dependency';

const LOCAL_TYPES = ['project', 'reference', 'referenceassembly'];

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

/** Each target framework has its own graph. A runtime's, such as `net8.0/linux-x64`, adds to its framework's. */
function keyIn(target: string, name: string): string {
  return `${target.replace(/\/.*/, '')} ${name}`.toLowerCase();
}

function nugetHashes(base64: string | undefined): string[] | undefined {
  return base64 ? [base64.replace(/^(sha512-)?/, 'sha512-')] : undefined;
}

function readNuGetNeeds(target: string, library: SyntaxNode): Need[] {
  return membersAt(library, 'dependencies').map(({ key, value }) => ({
    key: keyIn(target, key),
    name: key,
    range: stringAt(value),
  }));
}
