import { DEFAULT_SCORING, type Scoring } from '../../../model/models';
import type { Bound, Query, Term } from '../../../query/query';
import { type Verdict, VERDICTS } from '../../../model/verdict';
import { dayNumber, flagBit, nameToken, SCORE_COLUMNS } from './layout';

type Order = 'score' | 'verdict';

export interface SqlSelection {
  readonly query: Query;
  readonly scoring: Scoring;
  /** The copy is past the age limit, so no record is Unlikely. */
  readonly isTooOld?: boolean;
  /** `score`: the highest first, unscored last. `verdict`: as `worstFirst`. Ties go by id, as text. */
  readonly order: Order;
  /** Infinity for all. */
  readonly limit: number;
}

export interface Sql {
  readonly text: string;
  readonly parameters: Record<string, string | number>;
}

/**
 * An index for each order, under the default settings. Each holds all that a query filters by, so that the
 * best matches are found without reading the table.
 */
export function createIndexesSql(): string {
  const filters = 'flags, cvss_score, cvss_v3_score, cvss_v4_score, published_at';
  return `CREATE INDEX by_score ON cves (${indexedKeys('score')}, id, ${filters});
    CREATE INDEX by_verdict ON cves (${indexedKeys('verdict')}, id, score, ${filters})`;
}

function indexedKeys(order: Order): string {
  return new Builder(DEFAULT_SCORING).sortKeys(order);
}

/**
 * Selects the numbers of the matching records, in order.
 * @param isBroad What `isBroadSql` said.
 */
export function selectSql({ query, scoring, isTooOld, order, limit }: SqlSelection, isBroad: boolean): Sql {
  const sql = new Builder(scoring, isTooOld);
  const isIndexed = new Builder(scoring).sortKeys(order) === indexedKeys(order);
  const from = sql.from(query, isBroad && isIndexed ? order : undefined);
  return sql.finish(
    `SELECT n ${from} ORDER BY ${sql.sortKeys(order)}, id LIMIT ${sql.bind(Number.isFinite(limit) ? limit : -1)}`,
  );
}

/** Past this many matches of the text, fetching the score of each is the slower way. */
const BROAD_MATCHES = 1500;

/**
 * Selects a row if the text matches so many records that the best are soonest met by walking down the order's
 * index, which an older copy may lack. It takes the words as whole ones, which is far quicker.
 */
export function isBroadSql({ query, order }: SqlSelection): Sql {
  const wanted = query.flatMap((term) => (term.negated ? [] : (fullText(term, '') ?? [])));
  return {
    text: `SELECT rowid AS n FROM texts
      WHERE texts MATCH :match AND :index IN (SELECT name FROM sqlite_schema) LIMIT 1 OFFSET ${BROAD_MATCHES}`,
    parameters: { match: wanted.join(' AND ') || '""', index: `by_${order}` },
  };
}

export function countSql({ query, scoring, isTooOld }: SqlSelection): Sql {
  const sql = new Builder(scoring, isTooOld);
  return sql.finish(`SELECT count(*) AS n ${sql.from(query)}`);
}

/** The condition in FTS5's syntax, if the full-text index can answer it. Words hold no quotes. */
function fullText(condition: Term, wordEnding = '*'): string | undefined {
  switch (condition.kind) {
    case 'words':
      return `(${condition.words.map((word) => `"${word}"${wordEnding}`).join(' AND ')})`;
    case 'phrase':
      return `"${condition.words.join(' ')}"`;
    case 'value': {
      const { key, value } = condition;
      return key === 'vendor' || key === 'product' || key === 'cwe'
        ? `"${nameToken(key, value)}"`
        : undefined;
    }
    case 'range':
    case 'choice':
      return undefined;
  }
}

function has(flag: string): string {
  return `(flags & ${flagBit(flag)} != 0)`;
}

/** Every text that comes from the user is bound as a parameter. */
class Builder {
  private readonly parameters: Sql['parameters'] = {};

  constructor(
    private readonly scoring: Scoring,
    private readonly isTooOld = false,
  ) {}

  bind(value: string | number): string {
    const name = `:p${Object.keys(this.parameters).length}`;
    this.parameters[name] = value;
    return name;
  }

  finish(text: string): Sql {
    return { text, parameters: this.parameters };
  }

  /** @param walked The order whose index leads. */
  from(query: Query, walked?: Order): string {
    const wanted: string[] = [];
    const unwanted: string[] = [];
    const conditions: string[] = [];
    for (const term of query) {
      const text = fullText(term);
      if (text && !('id' in term && term.id)) {
        (term.negated ? unwanted : wanted).push(text);
      } else {
        conditions.push(this.term(term));
      }
    }
    const excluded = unwanted.join(' OR ');
    if (wanted.length > 0) {
      const match = `(${wanted.join(' AND ')})${excluded && ` NOT (${excluded})`}`;
      if (walked) {
        return `FROM cves INDEXED BY by_${walked}
          WHERE ${[`+n IN (${this.matching(match)})`, ...conditions].join(' AND ')}`;
      }
      // CROSS JOIN makes the full-text index lead: asking it about each row in turn is far slower.
      return `FROM texts CROSS JOIN cves ON n = texts.rowid
        WHERE ${[`texts MATCH ${this.bind(match)}`, ...conditions].join(' AND ')}`;
    }
    if (excluded) {
      conditions.push(`n NOT IN (${this.matching(excluded)})`);
    }
    return `FROM cves WHERE ${conditions.join(' AND ') || 1}`;
  }

  private score(): string {
    const { model } = this.scoring;
    return (
      SCORE_COLUMNS.get(model) ??
      `(SELECT value FROM json_each(other_scores) WHERE key = ${this.bind(model)})`
    );
  }

  sortKeys(order: Order): string {
    if (order === 'score') {
      return `${this.score()} DESC`;
    }
    // A rejected or reserved CVE is rated without its scores, unless it is exploited.
    const rated = `${has('published')} OR ${has('true')}`;
    // The first key is the same at any age, so that the index serves an old copy too.
    const verdict = this.isTooOld ? this.verdict(true) : `${this.verdict(true)}, ${this.verdict(false)}`;
    return `${verdict}, iif(${rated}, ${this.score()}, NULL) DESC, iif(${rated}, cvss_score, NULL) DESC`;
  }

  private term(term: Term): string {
    return term.negated ? `NOT coalesce(${this.condition(term)}, 0)` : this.condition(term);
  }

  private condition(condition: Term): string {
    if (condition.kind === 'choice') {
      return `(${condition.options.map((terms) => terms.map((term) => this.term(term)).join(' AND ')).join(' OR ')})`;
    }
    const text = fullText(condition);
    if (text && !('id' in condition && condition.id)) {
      return `n IN (${this.matching(text)})`;
    }
    if (condition.kind === 'range') {
      const column = condition.key === 'score' ? this.score() : condition.key;
      const compare = ({ operator, value }: Bound): string =>
        `${column} ${operator} ${this.bind(typeof value === 'string' ? dayNumber(value) : value)}`;
      return condition.bounds.map(compare).join(' AND ');
    }
    if (condition.kind !== 'value') {
      const id = this.bind(('id' in condition && condition.id) || '');
      // `~` sorts after every character of an id.
      const startsWithId = `id >= ${id} AND id < ${id} || '~'`;
      return `n IN (SELECT n FROM cves WHERE ${startsWithId} UNION ALL ${this.matching(text ?? '')})`;
    }
    const { key, value } = condition;
    if (key === 'verdict') {
      return `${this.verdict(this.isTooOld)} = ${this.bind(VERDICTS.findIndex((verdict) => verdict === value))}`;
    }
    const flag = key === 'has_exploit' ? key : value === 'false' ? 'true' : value;
    return value === 'false' ? `NOT ${has(flag)}` : has(flag);
  }

  private matching(match: string): string {
    return `SELECT rowid FROM texts WHERE texts MATCH ${this.bind(match)}`;
  }

  /** The rule of `assess`, as a place in `VERDICTS`. It binds no number, as an index can't have a parameter. */
  private verdict(isTooOld: boolean): string {
    const place = (verdict: Verdict): number => VERDICTS.indexOf(verdict);
    return `CASE
      WHEN ${has('true')} THEN ${place('exploited')}
      WHEN NOT ${has('published')} THEN ${place('unknown')}
      WHEN ${this.score()} >= ${this.scoring.likelyThreshold} THEN ${place('likely')}
      WHEN ${has('has_exploit')} THEN ${place('exploit-available')}
      WHEN ${this.score()} NOT NULL AND ${has('checked')} THEN ${place(isTooOld ? 'unknown' : 'unlikely')}
      ELSE ${place('unknown')} END`;
  }
}
