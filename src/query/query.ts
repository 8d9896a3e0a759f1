/** Keys with one number or day, which terms compare. */
export type RangeKey = 'score' | 'cvss_score' | 'cvss_v3_score' | 'cvss_v4_score' | 'published_at';

/** Keys with a set of values, one of which terms name. */
export type CveValueKey = 'vendor' | 'product' | 'cwe' | 'verdict' | 'has_exploit' | 'exploitation_activity';
export type FindingValueKey =
  | CveValueKey
  | 'state'
  | 'severity'
  | 'asset'
  | 'package'
  | 'cve'
  | 'has_fix'
  | 'dev'
  | 'direct'
  | 'via'
  | 'usage'
  | 'ecosystem';

export interface Bound {
  readonly operator: '<' | '<=' | '=' | '>=' | '>';
  /** A `YYYY-MM-DD` day for `published_at`. A score is from 0 to 1 here, as in records. */
  readonly value: number | string;
}

export type Condition<ValueKey> =
  /** Each word starts some word of the text. `id` is there when they spell an id or its start, which matches as well. */
  | { readonly kind: 'words'; readonly words: readonly string[]; readonly id?: string }
  /** These whole words follow each other within one field. */
  | { readonly kind: 'phrase'; readonly words: readonly string[] }
  /** The key's value is known and meets every bound. */
  | { readonly kind: 'range'; readonly key: RangeKey; readonly bounds: readonly Bound[] }
  | { readonly kind: 'value'; readonly key: ValueKey; readonly value: string };

/** What `OR` joins. Parentheses around terms without it give one option. */
export interface QueryChoice<ValueKey> {
  readonly kind: 'choice';
  readonly options: readonly Query<ValueKey>[];
}

/** A negated term matches all that its condition doesn't, so `-score:<10` keeps what has no score. */
export type Term<ValueKey = CveValueKey> = (Condition<ValueKey> | QueryChoice<ValueKey>) & {
  readonly negated: boolean;
};

/** Every term must match. No term at all matches everything. */
export type Query<ValueKey = CveValueKey> = readonly Term<ValueKey>[];

/** Those within its choices too. */
export function listConditions<ValueKey>(query: Query<ValueKey>): Condition<ValueKey>[] {
  return query.flatMap((term) => (term.kind === 'choice' ? term.options.flatMap(listConditions) : term));
}
