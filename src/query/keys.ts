import { findIds } from '../model/ids';
import { toDay } from '../base/time';
import { VERDICTS } from '../model/verdict';
import type { CveValueKey, FindingValueKey, RangeKey } from './query';
import { productNameKey } from './words';
import { CODE_USAGES } from '../model/codeUsage';

interface KeyBase {
  readonly description: string;
  /** What may follow the key, for an error's message. */
  readonly expects: string;
  /** Offered by completion. */
  readonly suggestions: readonly string[];
}

export interface RangeKeySpec extends KeyBase {
  readonly kind: 'range';
  readonly key: RangeKey;
  readonly read: (text: string) => number | string | undefined;
}

export interface ValueKeySpec<ValueKey> extends KeyBase {
  readonly kind: 'value';
  readonly key: ValueKey;
  readonly read: (text: string) => string | undefined;
}

export type KeySpec<ValueKey> = RangeKeySpec | ValueKeySpec<ValueKey>;

/** The keys of a kind of query, by the names that users type. */
export type Keys<ValueKey> = ReadonlyMap<string, KeySpec<ValueKey>>;

const DECIMAL = /^(\d+\.?\d*|\.\d+)$/;
const BOOLEANS = ['true', 'false'];

/** Each window of `exploitation_activity`, and its member in a record. */
export const ACTIVITY_WINDOWS = {
  '0-7': '0_to_7_days',
  '8-30': '8_to_30_days',
  '31-90': '31_to_90_days',
  '91-365': '91_to_365_days',
} as const;

function cvss(key: RangeKey, description: string): RangeKeySpec {
  return {
    kind: 'range',
    key,
    description,
    expects: 'a number from 0 to 10, as in >=9 or [7 8.9]',
    suggestions: ['>=9', '>=7', '[4 6.9]'],
    read: (text) => (DECIMAL.test(text) ? Number(text) : undefined),
  };
}

function choiceKey<Key extends string>(
  key: Key,
  description: string,
  values: readonly string[],
): ValueKeySpec<Key> {
  const spelling = (text: string): string => productNameKey(text).replaceAll('-', '_');
  return {
    kind: 'value',
    key,
    description,
    expects: `one of ${values.join(', ')}`,
    suggestions: values,
    read: (text) => values.find((value) => spelling(value) === spelling(text)),
  };
}

function name<Key extends string>(
  key: Key,
  description: string,
  suggestions: string[] = [],
): ValueKeySpec<Key> {
  return {
    kind: 'value',
    key,
    description,
    expects: 'a full name, with underscores for spaces',
    suggestions,
    read: (text) => (/^[<>[]/.test(text) ? undefined : productNameKey(text) || undefined),
  };
}

/** No such name has a comma or a star, so a list or a pattern would quietly match nothing. */
function singleName<Key extends string>(
  key: Key,
  description: string,
  suggestions?: string[],
): ValueKeySpec<Key> {
  const spec = name(key, description, suggestions);
  return {
    ...spec,
    expects: `one full name. For several, write ${key}:a OR ${key}:b`,
    read: (text) => (/[,*|]/.test(text) ? undefined : spec.read(text)),
  };
}

/** `79` and `cwe-079` are `CWE-79`. NVD's two placeholders count as ids. */
export function cweKey(text: string): string | undefined {
  const number = /^(?:cwe[-_]?)?0*(\d+)$/i.exec(text)?.[1];
  return number ? `CWE-${number}` : /^nvd-cwe-(other|noinfo)$/i.test(text) ? text.toUpperCase() : undefined;
}

/** The canonical id, if the text is exactly one. */
export function idIn(text: string): string | undefined {
  const [match] = findIds(text);
  return match?.start === 0 && match.end === text.length ? match.id : undefined;
}

const ACTIVITY = choiceKey(
  'exploitation_activity',
  'Ever exploited, on the known-exploited list, or exploited within a range of days',
  [...BOOLEANS, 'cisa_kev', ...Object.keys(ACTIVITY_WINDOWS)],
);

const CVE_SPECS: KeySpec<CveValueKey>[] = [
  choiceKey('verdict', 'Exploited, likely, unlikely and so on', VERDICTS),
  {
    kind: 'range',
    key: 'score',
    description: "The selected model's score, from 0 to 100",
    expects: 'a number from 0 to 100, as in >10 or [1 10]',
    suggestions: ['>=10', '>=50', '>=90', '[1 10]'],
    // Moving the point is exact, where 0.07 * 100 is not 7.
    read: (text) => (DECIMAL.test(text) ? Number(`${text}e-2`) : undefined),
  },
  name('vendor', "A vendor's full name"),
  name('product', "A product's full name"),
  cvss('cvss_score', 'The CVSS score that is shown'),
  cvss('cvss_v3_score', 'The highest CVSS 3 score'),
  cvss('cvss_v4_score', 'The highest CVSS 4 score'),
  {
    kind: 'range',
    key: 'published_at',
    description: 'The publication date, as YYYY-MM-DD',
    expects: 'a date, as in >=2024-01-31 or [2024-01-01 2024-12-31]',
    suggestions: [],
    read: (text) => (toDay(text) === text ? text : undefined),
  },
  {
    kind: 'value',
    key: 'cwe',
    description: 'A weakness, such as CWE-79',
    expects: 'an id such as CWE-79',
    suggestions: [],
    read: cweKey,
  },
  choiceKey('has_exploit', 'Whether a public exploit is listed', BOOLEANS),
  ACTIVITY,
];

const FINDING_SPECS: KeySpec<FindingValueKey>[] = [
  singleName('severity', "The scanner's severity", ['critical', 'high', 'medium', 'low']),
  singleName('package', "The affected package's full name"),
  choiceKey('has_fix', 'Whether a fix is known', BOOLEANS),
  choiceKey('direct', 'Whether the package is a direct dependency', BOOLEANS),
  choiceKey('dev', 'Whether the package is used only for development', BOOLEANS),
  singleName('via', 'A package that depends on the affected one'),
  choiceKey('usage', "What the project's source shows of the package", CODE_USAGES),
  singleName('ecosystem', "The package's ecosystem", ['npm', 'PyPI', 'Maven', 'Go', 'NuGet']),
  {
    kind: 'value',
    key: 'cve',
    description: 'A CVE or advisory id',
    expects: 'an id such as CVE-2021-44228',
    suggestions: [],
    read: (text) => (idIn(text) ?? (/^(?!cve)[a-z]\w*-\S+$/i.test(text) ? text : undefined))?.toUpperCase(),
  },
  name('asset', "The asset's full name, or its id"),
  name('state', "The finding's state", ['open']),
];

function byName<ValueKey extends string>(specs: KeySpec<ValueKey>[]): [string, KeySpec<ValueKey>][] {
  return specs.map((spec) => [spec.key, spec]);
}

export const CVE_KEYS: Keys<CveValueKey> = new Map([...byName(CVE_SPECS), ['exp_activity', ACTIVITY]]);

export const FINDING_KEYS: Keys<FindingValueKey> = new Map([...byName(FINDING_SPECS), ...CVE_KEYS]);
