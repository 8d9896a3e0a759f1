import type { Language } from './source';

/** Something to write into a file. */
export type WrittenValue =
  string | number | readonly WrittenValue[] | { readonly [key: string]: WrittenValue | undefined };

const DATE = /^\d{4}-\d\d-\d\d(T00:00:00(\.000)?Z)?$/;
const YAML_WORD = /^(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][\w.-]*$/i;

/** A reason is quoted whatever it looks like. JSON's quoting is valid YAML and TOML too. */
const TEXT_KEYS = ['reason', 'statement'];

function isList(value: WrittenValue): value is readonly WrittenValue[] {
  return Array.isArray(value);
}

function valueMembers(
  value: Exclude<WrittenValue, string | number | readonly WrittenValue[]>,
): [string, WrittenValue][] {
  return Object.entries(value).flatMap(([key, member]) => (member === undefined ? [] : [[key, member]]));
}

/** On one line. */
export function inline(value: WrittenValue, language: Language): string {
  if (typeof value === 'number') {
    return String(value);
  }
  if (typeof value === 'string') {
    const isBare =
      (language !== 'json' && DATE.test(value)) || (language === 'yaml' && YAML_WORD.test(value));
    return isBare ? value : JSON.stringify(value);
  }
  return isList(value)
    ? `[${value.map((item) => inline(item, language)).join(', ')}]`
    : `{ ${valueMembers(value)
        .map(([key, member]) => pair(key, member, language))
        .join(', ')} }`;
}

export function pair(key: string, value: WrittenValue, language: Language): string {
  const written = TEXT_KEYS.includes(key) ? JSON.stringify(value) : inline(value, language);
  return language === 'toml' ? `${key} = ${written}` : `${inline(key, language)}: ${written}`;
}

/** As lines of YAML. */
export function block(value: WrittenValue, step: string): string[] {
  if (typeof value !== 'object') {
    return [inline(value, 'yaml')];
  }
  if (isList(value)) {
    return value.flatMap((item) => block(item, step).map((line, index) => (index ? '  ' : '- ') + line));
  }
  return valueMembers(value).flatMap(([key, member]) =>
    typeof member !== 'object'
      ? pair(key, member, 'yaml')
      : [`${inline(key, 'yaml')}:`, ...block(member, step).map((line) => step + line)],
  );
}
