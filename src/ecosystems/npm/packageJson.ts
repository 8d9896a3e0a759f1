import { parseJson } from '../../syntax/json';
import { isText, type Member, membersAt, stringAt, stringsAt } from '../../syntax/tree';
import type { ReadContext } from '../readContext';
import { type Entry, type Listing, type Need, notThisFormat } from '../dependency';
import { npmEntry } from './entry';
import { catalogFinder } from './pnpmWorkspace';

/** Peer dependencies are left out: whoever uses the package chooses their version. */
export const INSTALLED_SECTIONS = ['dependencies', 'devDependencies', 'optionalDependencies'];

const KINDS: Partial<Record<string, Need['kind']>> = {
  optionalDependencies: 'optional',
  peerDependencies: 'peer',
};

/** What the section of a manifest says of the edges in it. */
export function sectionFacts(section: string): Pick<Need, 'dev' | 'kind' | 'mayBeUnlocked'> {
  const kind = KINDS[section];
  return { dev: section === 'devDependencies', kind, mayBeUnlocked: kind !== undefined };
}

export function readPackageJson(text: string, context: ReadContext): Listing {
  const root = parseJson(text);
  if (root.kind !== 'table') {
    throw notThisFormat('an npm manifest', 'top-level object');
  }
  const inCatalog = catalogFinder(context);
  const readEntry = ({ key, keySpan, value }: Member, section: string): Entry[] => {
    if (!isText(value)) {
      return [];
    }
    const declared = inCatalog(key, value.value) ?? npmEntry(text, key, keySpan, value);
    // npm and pnpm know it by its name, and Yarn by its name and range.
    const keys = [key, `${key}@${value.value.replace(/^npm:/, '')}`];
    return [{ ...declared, span: keySpan, keys, ...sectionFacts(section) }];
  };
  const entries = INSTALLED_SECTIONS.flatMap((section) =>
    membersAt(root, section).flatMap((member) => readEntry(member, section)),
  );
  const members = [...stringsAt(root, 'workspaces'), ...stringsAt(root, 'workspaces', 'packages')];
  const overrides = [...membersAt(root, 'overrides'), ...membersAt(root, 'resolutions')].map(
    ({ key }) => key,
  );
  return { entries, members, overrides, ownName: stringAt(root, 'name') };
}
