import { parseJson } from '../../syntax/json';
import { parseToml } from '../../syntax/toml';
import {
  copySpan,
  itemsAt,
  membersAt,
  nodeAt,
  stringAt,
  stringsAt,
  type SyntaxNode,
  textAt,
} from '../../syntax/tree';
import { directKey, type Entry, type Listing, notThisFormat } from '../dependency';
import { pinnedVersion, pythonKey, sourceOfTable } from './pep508';
import { isPublicIndex } from './privateNames';

/** Every other table is a category of packages. */
const SETTINGS = ['source', 'requires', 'scripts', 'pipenv'];

export function readPipfile(text: string): Listing {
  const categories = membersAt(parseToml(text)).filter(({ key }) => !SETTINGS.includes(key));
  const entries = categories.flatMap((category) =>
    membersAt(category.value).map(({ key, keySpan, value }): Entry => {
      const name = key.replace(/\[.*/s, '');
      const range = textAt(value) ?? textAt(value, 'version');
      return {
        name,
        version: pinnedVersion(range?.value ?? ''),
        span: keySpan,
        source: sourceOfTable(value),
        requirement: range && { value: range.value, ...copySpan(range) },
        dev: category.key === 'packages' ? false : category.key === 'dev-packages' || undefined,
        mayBeUnlocked: membersAt(value).some(({ key }) =>
          /^(markers|(os|sys|platform|python)_\w+)$/.test(key),
        ),
        keys: [pythonKey(name)],
      };
    }),
  );
  return { entries };
}

/** It has a flat list for each category, and doesn't say what needs what. */
export function readPipfileLock(text: string): Listing {
  const root = parseJson(text);
  if (!['_meta', 'default', 'develop'].some((key) => nodeAt(root, key))) {
    throw notThisFormat('a Pipenv lockfile', '"default" packages');
  }
  const categories = membersAt(root).filter(({ key }) => key !== '_meta');
  const urls = new Map(
    itemsAt(root, '_meta', 'sources').map((each) => [stringAt(each, 'name'), stringAt(each, 'url')]),
  );
  // A package that names no index comes from the first. Unless PyPI is listed too, that one stands in for it.
  const [first] = urls.values();
  const main = [...urls.values()].some((url = '') => isPublicIndex(url)) ? first : 'pypi';
  const findIndex = (entry: SyntaxNode): string | undefined => {
    const url = urls.get(stringAt(entry, 'index')) ?? first;
    return url === first ? main : url;
  };
  const entries = categories.flatMap((category) =>
    membersAt(category.value).map(({ key: name, keySpan, value }): Entry => ({
      name,
      version: pinnedVersion(stringAt(value, 'version') ?? ''),
      span: keySpan,
      source: sourceOfTable(value),
      registry: findIndex(value),
      hashes: stringsAt(value, 'hashes'),
      dev: category.key === 'default' ? false : category.key === 'develop' || undefined,
      keys: [directKey('', pythonKey(name))],
    })),
  );
  return { entries };
}
