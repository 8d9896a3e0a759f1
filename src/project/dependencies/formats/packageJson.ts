import { parseJson } from '../../syntax/json';
import { isText, membersAt, stringAt } from '../../syntax/tree';
import { type Entry, type Listing, notThisFormat } from '../dependency';
import { exactVersion, sourceOfSpecifier, unalias } from './npmSpecifier';

/** Peer dependencies are left out: whoever uses the package chooses their version. */
export const INSTALLED_SECTIONS = ['dependencies', 'devDependencies', 'optionalDependencies'];

export function readPackageJson(text: string): Listing {
  const root = parseJson(text);
  if (root.kind !== 'table') {
    throw notThisFormat('an npm manifest', 'object at its top');
  }
  const members = INSTALLED_SECTIONS.flatMap((section) => membersAt(root, section));
  const entries = members.flatMap(({ key, keySpan, value }): Entry[] => {
    if (!isText(value)) {
      return [];
    }
    const [name, range] = unalias(key, value.value);
    const written = text.slice(value.start, value.end);
    // Some tools escape `<` and `>`, so the range's length in the text can differ from its own.
    const start = written.startsWith('npm:') ? value.end - range.length : value.start;
    const hasRange = !/[:/]/.test(range) && (range !== '' || name === key);
    return [
      {
        name,
        version: exactVersion(range),
        span: keySpan,
        source: sourceOfSpecifier(range),
        requirement: hasRange ? { value: range, start, end: value.end } : undefined,
        // npm and pnpm know it by its name, and Yarn by its name and range.
        keys: [key, `${key}@${value.value.replace(/^npm:/, '')}`],
      },
    ];
  });
  return { entries, ownName: stringAt(root, 'name') };
}
