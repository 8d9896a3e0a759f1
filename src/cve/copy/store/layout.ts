import { modelScore } from '../../../model/models';
import { CVE_RANGE_VALUES, CVE_VALUES, cveTexts } from '../../../query/facts';
import { splitWords } from '../../../query/words';
import type { CveRecord } from '../../../model/records';
import { hasExploit, isExploitationChecked, isExploited, recordState } from '../../../model/verdict';

// How records lie in the database. Any change here needs a new format version.

/** A record's number, `n` in every table, is that of its block times this, plus its line in the block. */
export const BLOCK_LINES = 32;

/** The column with each model's score. `global` means what `auto` means. */
export const SCORE_COLUMNS = new Map([
  ['auto', 'score'],
  ['global', 'score'],
  ['epss_v3', 'epss_v3'],
  ['epss_v4', 'epss_v4'],
  ['epss_v5', 'epss_v5'],
]);

/** The bits of `flags`. Those in the middle are values of the key `exploitation_activity`. */
const FLAGS = ['published', 'checked', 'has_exploit', 'true', 'cisa_kev', '0-7', '8-30', '31-90', '91-365'];

export function flagBit(name: string): number {
  return FLAGS.includes(name) ? 1 << FLAGS.indexOf(name) : 0;
}

export const TABLES = `
  CREATE TABLE blocks (block INTEGER PRIMARY KEY, lines BLOB);
  CREATE TABLE cves (
    n INTEGER PRIMARY KEY, id TEXT, flags INTEGER, score REAL, epss_v3 REAL, epss_v4 REAL, epss_v5 REAL,
    other_scores TEXT, cvss_score REAL, cvss_v3_score REAL, cvss_v4_score REAL, published_at INTEGER
  );
  CREATE VIRTUAL TABLE texts USING fts5(text, content = '', columnsize = 0, tokenize = 'ascii')`;

/** It holds all that a query filters by, so that the best matches are found without reading the table. */
export const SCORE_INDEX = `CREATE INDEX by_score ON cves (
  score DESC, id, flags, cvss_score, cvss_v3_score, cvss_v4_score, published_at
)`;

/** The columns of `cves` after `n`. */
export type ColumnValues = (string | number | null)[];

export function toColumnValues(record: CveRecord): ColumnValues {
  const score = (model: string): number | null => modelScore(record, model)?.score ?? null;
  const others = Object.keys(record.scores ?? {}).filter((model) => !SCORE_COLUMNS.has(model));
  const day = CVE_RANGE_VALUES.published_at(record);
  return [
    record.id,
    recordFlags(record),
    ...['auto', 'epss_v3', 'epss_v4', 'epss_v5'].map(score),
    others.length > 0
      ? JSON.stringify(Object.fromEntries(others.map((model) => [model, score(model)])))
      : null,
    CVE_RANGE_VALUES.cvss_score(record),
    CVE_RANGE_VALUES.cvss_v3_score(record),
    CVE_RANGE_VALUES.cvss_v4_score(record),
    day ? dayNumber(day) : null,
  ];
}

function recordFlags(record: CveRecord): number {
  return (
    (recordState(record) === 'published' ? flagBit('published') : 0) |
    (isExploitationChecked(record) ? flagBit('checked') : 0) |
    (hasExploit(record) ? flagBit('has_exploit') : 0) |
    (isExploited(record)
      ? CVE_VALUES.exploitation_activity(record).reduce((all, name) => all | flagBit(name), 0)
      : 0)
  );
}

/** 2024-01-31 is 20240131. */
export function dayNumber(day: string): number {
  return Number(day.slice(0, 4) + day.slice(5, 7) + day.slice(8, 10));
}

/** SQLite's `ascii` tokenizer takes this for a letter, while no word of a query can hold it. */
const MARK = '¦';

const NAME_KEYS = ['vendor', 'product', 'cwe'] as const;

/** A whole name as one token, which no word and no other name can match. */
export function nameToken(key: (typeof NAME_KEYS)[number], name: string): string {
  return (
    MARK + key.charAt(0) + name.replace(/[^a-zA-Z0-9]/g, (char) => `${MARK}${char.charCodeAt(0)}${MARK}`)
  );
}

/** What the full-text index gets. The marks between the fields keep a phrase from spanning two. */
export function indexedText(record: CveRecord): string {
  // The tokenizer splits plain ASCII just as `splitWords` does, and faster.
  let text = cveTexts(record)
    .map((field) => (/[^\t\n\r -~]/.test(field) ? splitWords(field).join(' ') : field))
    .join(` ${MARK} `);
  for (const key of NAME_KEYS) {
    for (const name of CVE_VALUES[key](record)) {
      text += ` ${nameToken(key, name)}`;
    }
  }
  return text;
}
