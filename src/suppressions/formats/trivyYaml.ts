import type { TextEdit } from '../../base/span';
import { isText, itemsAt, type Table, textAt } from '../../syntax/tree';
import type { EntryCondition, Format } from '../format';
import { addItem, setMember } from '../../syntax/layout/insert';
import { yamlSource } from '../../syntax/layout/parse';
import { dropEmptyKeys, rulesAt } from '../layout/rules';
import { scannedPackageUrl } from '../packages';
import { unknownMembers } from '../unknownKeys';

const LIST = ['vulnerabilities'];
const KEYS = ['id', 'paths', 'purls', 'expired_at', 'statement'];

function readConditions(rule: Table): EntryCondition[][] {
  const values = (key: string): string[] =>
    itemsAt(rule, key)
      .filter(isText)
      .map(({ value }) => value);
  return [
    values('paths').map((value): EntryCondition => ({ on: 'path', as: 'glob', value })),
    values('purls').map((value): EntryCondition => ({ on: 'purl', value })),
  ].filter((group) => group.length > 0);
}

/** `.trivyignore.yaml`. Its other lists hold misconfigurations, secrets and licenses. */
export const trivyYaml: Format = {
  read(text) {
    const source = yamlSource(text);
    const rules = rulesAt(source, LIST, 'statement');
    const entries = rules.flatMap(({ rule, placed }) => {
      const id = textAt(rule, 'id');
      const expire = (day: string): TextEdit[] => setMember(source, rule, 'expired_at', day);
      return id?.value
        ? {
            ...placed,
            id,
            expires: textAt(rule, 'expired_at'),
            conditions: readConditions(rule),
            unknownKeys: unknownMembers(rule, KEYS),
            expire,
          }
        : [];
    });
    return { entries, rulesWithoutId: rules.length - entries.length };
  },

  add(text, entries) {
    const source = yamlSource(text);
    return entries.flatMap(({ id, reason, package: named }) => {
      const purl = scannedPackageUrl(named);
      return addItem(source, LIST, { id, purls: purl && [purl], statement: reason });
    });
  },

  prune: (text) => dropEmptyKeys(yamlSource, text, LIST),
};
