import { parseJson } from '../../syntax/json';
import { membersAt, nodeAt, stringAt } from '../../syntax/tree';
import { type Entry, type Listing, notThisFormat } from '../dependency';

/** A package is listed once for each target framework. */
export function readNugetLock(text: string): Listing {
  const root = parseJson(text);
  if (nodeAt(root, 'dependencies')?.kind !== 'table') {
    throw notThisFormat('a NuGet lockfile', '"dependencies"');
  }
  const entries = membersAt(root, 'dependencies')
    .flatMap((framework) => membersAt(framework.value))
    .map(({ key, keySpan, value }): Entry => ({
      name: key,
      version: stringAt(value, 'resolved') ?? null,
      span: keySpan,
      source: stringAt(value, 'type') === 'Project' ? 'workspace' : 'registry',
    }));
  return { entries };
}
