import { parseToml } from '../../syntax/toml';
import { membersAt, copySpan, textAt } from '../../syntax/tree';
import type { Entry, Listing } from '../dependency';
import { pinnedVersion, pythonKey, sourceOfTable } from './pep508';

/** Every other table is a category of packages. */
const SETTINGS = ['source', 'requires', 'scripts', 'pipenv'];

export function readPipfile(text: string): Listing {
  const categories = membersAt(parseToml(text)).filter(({ key }) => !SETTINGS.includes(key));
  const entries = categories.flatMap((category) =>
    membersAt(category.value).map(({ key: name, keySpan, value }): Entry => {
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
