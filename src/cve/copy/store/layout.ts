import { cvssMajor } from '../../../model/cvss';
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

/** The columns of `cves` after `n`. */
export type ColumnValues = (string | number | null)[];

/** What `CVE_RANGE_VALUES` gives, by shortcuts for the usual record. Without them an import is a fifth slower. */
export function toColumnValues(record: CveRecord): ColumnValues {
  return [
    record.id,
    recordFlags(record),
    ...scoreColumns(record),
    ...cvssColumns(record),
    publishedOn(record),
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

function scoreColumns(record: CveRecord): ColumnValues {
  const scores = record.scores ?? {};
  const of = (model: string): number | null => scores[model]?.score ?? null;
  const [v3, v4, v5] = [of('epss_v3'), of('epss_v4'), of('epss_v5')];
  const others = Object.keys(scores).filter((model) => !SCORE_COLUMNS.has(model));
  if (others.length === 0) {
    return [of('global') ?? v5 ?? v4 ?? v3, v3, v4, v5, null];
  }
  const otherScores = JSON.stringify(Object.fromEntries(others.map((model) => [model, of(model)])));
  return [modelScore(record, 'auto')?.score ?? null, v3, v4, v5, otherScores];
}

function cvssColumns({ cvss }: CveRecord): ColumnValues {
  const highest: number[] = [];
  for (const entry of cvss ?? []) {
    if (entry.score != null) {
      const major = cvssMajor(entry);
      highest[major] = Math.max(entry.score, highest[major] ?? entry.score);
    }
  }
  return [highest.at(-1) ?? null, highest[3] ?? null, highest[4] ?? null];
}

/** A UTC time on a day that every month has, so that its first ten characters are its day. */
const PLAIN_TIME = /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

function publishedOn(record: CveRecord): number | null {
  const day = PLAIN_TIME.test(record.publishedAt ?? '')
    ? record.publishedAt
    : CVE_RANGE_VALUES.published_at(record);
  return day ? dayNumber(day) : null;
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
  let token = MARK + key.charAt(0);
  let start = 0;
  for (let at = 0; at < name.length; at++) {
    const code = name.charCodeAt(at);
    if (!isAsciiAlphanumeric(code)) {
      token += `${name.slice(start, at)}${MARK}${code}${MARK}`;
      start = at + 1;
    }
  }
  return token + name.slice(start);
}

function isAsciiAlphanumeric(code: number): boolean {
  return (code >= 0x61 && code <= 0x7a) || (code >= 0x30 && code <= 0x39) || (code >= 0x41 && code <= 0x5a);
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
