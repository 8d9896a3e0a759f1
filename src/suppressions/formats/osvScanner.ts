import { itemsAt, membersAt, stringAt, type SyntaxNode, textAt } from '../../syntax/tree';
import type { Format, RawEntry } from '../format';
import { addItem, setMember } from '../../syntax/layout/insert';
import { tomlSource } from '../../syntax/layout/parse';
import { rulesAt } from '../layout/rules';
import { pair } from '../../syntax/layout/values';
import { unknownMembers } from '../unknownKeys';

const KEYS = ['id', 'ignoreUntil', 'reason'];

/** The scanner takes its keys in any letter case. */
function findKey(table: SyntaxNode | undefined, name: string): string {
  return membersAt(table).find(({ key }) => key.toLowerCase() === name.toLowerCase())?.key ?? name;
}

function ignoresPackage(override: SyntaxNode): boolean {
  return [stringAt(override, 'ignore'), stringAt(override, 'vulnerability', 'ignore')].includes('true');
}

/** `osv-scanner.toml`. */
export const osvScannerIgnore: Format = {
  read(text) {
    const source = tomlSource(text);
    const list = findKey(source.root, 'IgnoredVulns');
    const rules = rulesAt(source, [list], findKey(itemsAt(source.root, list)[0], 'reason'));
    const entries = rules.flatMap(({ rule, placed }): RawEntry | [] => {
      const [id, until] = [textAt(rule, findKey(rule, 'id')), findKey(rule, 'ignoreUntil')];
      return id?.value
        ? {
            ...placed,
            id,
            expires: textAt(rule, until),
            // The scanner refuses a file with any other key.
            unknownKeys: unknownMembers(
              rule,
              KEYS.map((key) => findKey(rule, key)),
            ).map((key) => ({ ...key, isMistake: true })),
            expire: (day) => setMember(source, rule, until, day),
          }
        : [];
    });
    const overrides = itemsAt(source.root, findKey(source.root, 'PackageOverrides')).filter(ignoresPackage);
    const settings = overrides.length > 0 ? ['PackageOverrides'] : [];
    return { entries, rulesWithoutId: rules.length - entries.length, settings };
  },

  add(text, entries) {
    const source = tomlSource(text);
    const key = findKey(source.root, 'IgnoredVulns');
    const list = source.collection('list', key);
    return entries.flatMap(({ id, reason }) =>
      list && source.isBracketed(list)
        ? addItem(source, [key], { id, reason })
        : [source.append([`[[${key}]]`, pair('id', id, 'toml'), pair('reason', reason, 'toml')])],
    );
  },
};
