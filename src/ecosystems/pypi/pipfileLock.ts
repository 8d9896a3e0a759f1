import { parseJson } from '../../syntax/json';
import { itemsAt, membersAt, nodeAt, stringAt, stringsAt } from '../../syntax/tree';
import { directKey, type Entry, type Listing, notThisFormat } from '../dependency';
import { pinnedVersion, pythonKey, sourceOfTable } from './pep508';

/** It has a flat list for each category, and doesn't say what needs what. */
export function readPipfileLock(text: string): Listing {
  const root = parseJson(text);
  if (!['_meta', 'default', 'develop'].some((key) => nodeAt(root, key))) {
    throw notThisFormat('a Pipenv lockfile', '"default" packages');
  }
  const categories = membersAt(root).filter(({ key }) => key !== '_meta');
  const sources = itemsAt(root, '_meta', 'sources');
  const entries = categories.flatMap((category) =>
    membersAt(category.value).map(({ key: name, keySpan, value }): Entry => {
      return {
        name,
        version: pinnedVersion(stringAt(value, 'version') ?? ''),
        span: keySpan,
        source: sourceOfTable(value),
        // A package that names no index comes from the first.
        registry: stringAt(
          sources.find((each) => stringAt(each, 'name') === stringAt(value, 'index')) ?? sources[0],
          'url',
        ),
        hashes: stringsAt(value, 'hashes'),
        dev: category.key === 'default' ? false : category.key === 'develop' || undefined,
        keys: [directKey('', pythonKey(name))],
      };
    }),
  );
  return { entries };
}
