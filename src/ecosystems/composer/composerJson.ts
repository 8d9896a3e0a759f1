import { parseJson } from '../../syntax/json';
import { membersAt, nodeAt, copySpan, stringAt, textAt } from '../../syntax/tree';
import { directKey, type Entry, type Listing, notThisFormat } from '../dependency';
import type { ReadContext } from '../readContext';

export function readComposerJson(text: string, context: ReadContext): Listing {
  const root = parseJson(text);
  if (root.kind !== 'table') {
    throw notThisFormat('a Composer manifest', 'top-level object');
  }
  const ownName = stringAt(root, 'name');
  // The lockfile of a project that uses this one has none of its development dependencies.
  const isRoot = context.list('.').includes('composer.lock');
  const entries = ['require', 'require-dev'].flatMap((section) =>
    membersAt(root, section)
      // A name without a vendor is PHP itself, or one of its extensions.
      .filter(({ key }) => key.includes('/'))
      .map(({ key: name, keySpan, value }): Entry => {
        const range = textAt(value);
        const key = name.toLowerCase();
        return {
          name,
          version:
            /^={0,2}(v?\d+(?:\.\d+){1,3}(?:-(?!dev)[a-z]+\.?\d*)?)$/i.exec(range?.value ?? '')?.[1] ?? null,
          span: keySpan,
          source: 'registry',
          requirement: range && { value: range.value, ...copySpan(range) },
          // The project itself can stand in for a package.
          mayBeUnlocked:
            (section === 'require-dev' && !isRoot) ||
            ['replace', 'provide'].some((own) => nodeAt(root, own, name)),
          dev: section === 'require-dev',
          keys: ownName ? [key, directKey(ownName.toLowerCase(), key)] : [key],
        };
      }),
  );
  return { entries, ownName };
}
