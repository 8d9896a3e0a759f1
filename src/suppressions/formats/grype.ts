import { escapeRegExp } from 'es-toolkit';
import { membersAt, nodeAt, stringAt, type Table, textAt } from '../../syntax/tree';
import type { EntryCondition, Format } from '../format';
import { addItem } from '../../syntax/layout/insert';
import { yamlSource } from '../../syntax/layout/parse';
import { activeSettings, dropEmptyKeys, rulesAt } from '../layout/rules';
import { grypeName, isGrypeRegex } from '../packages';
import { unknownMembers } from '../unknownKeys';

const LIST = ['ignore'];

/** The members that narrow a rule. */
const CONDITIONS = new Map<string, Omit<EntryCondition, 'value'>>([
  ['name', { on: 'package', as: 'regex' }],
  ['version', { on: 'version' }],
  ['type', { on: 'type' }],
  ['language', { on: 'type' }],
  ['location', { on: 'path', as: 'glob' }],
  ['fix-state', { on: 'fix' }],
  ['upstream-name', { on: 'unknown' }],
  ['namespace', { on: 'unknown' }],
  ['match-type', { on: 'unknown' }],
  ['vex-status', { on: 'unknown' }],
  ['vex-justification', { on: 'unknown' }],
]);

const PACKAGE_KEYS = [...CONDITIONS.keys()];
const KEYS = ['vulnerability', 'include-aliases', 'reason', 'package', ...PACKAGE_KEYS];

function readScope(rule: Table): { scope: string[]; conditions: EntryCondition[][] } {
  const members = { ...rule, members: [...membersAt(rule, 'package'), ...rule.members] };
  const set = [...CONDITIONS].flatMap(([key, condition]) => {
    const value = stringAt(members, key);
    return value ? { key, condition: { ...condition, value } } : [];
  });
  return {
    scope: set.map(({ key, condition: { value } }) => (key === 'name' ? value : `${key}:${value}`)),
    conditions: set.map(({ condition }) => [condition]),
  };
}

/** `.grype.yaml`. It has no expiry. */
export const grypeIgnore: Format = {
  read(text) {
    const source = yamlSource(text);
    const rules = rulesAt(source, LIST, 'reason');
    const entries = rules.flatMap(({ rule, placed }) => {
      const id = textAt(rule, 'vulnerability');
      const includesAliases = stringAt(rule, 'include-aliases') === 'true';
      const unknownKeys = [
        ...unknownMembers(rule, KEYS),
        ...unknownMembers(nodeAt(rule, 'package'), PACKAGE_KEYS),
      ];
      return id?.value ? { ...placed, id, includesAliases, unknownKeys, ...readScope(rule) } : [];
    });
    const settings = activeSettings(source, 'exclude', 'only-fixed', 'only-notfixed', 'ignore-wontfix');
    return { entries, rulesWithoutId: rules.length - entries.length, settings };
  },

  add(text, entries) {
    const source = yamlSource(text);
    return entries.flatMap(({ id, reason, package: scanned }) => {
      const plain = scanned && grypeName(scanned);
      const name = plain && isGrypeRegex(plain) ? escapeRegExp(plain) : plain;
      return addItem(source, LIST, { vulnerability: id, package: name && { name }, reason });
    });
  },

  prune: (text) => dropEmptyKeys(yamlSource, text, LIST),
};
