import { closest } from 'fastest-levenshtein';
import { LensError } from '../base/errors';
import { oneLine } from '../base/escape';
import type { Span } from '../base/span';
import { formatNumber, truncate } from '../model/wording';
import { CVE_KEYS, FINDING_KEYS, idIn, type Keys, type RangeKeySpec } from './keys';
import {
  type Bound,
  type Condition,
  type FindingValueKey,
  listConditions,
  type Query,
  type Term,
} from './query';
import { isSign, type QueryToken, tokenize } from './tokens';
import { splitWords } from './words';

export const MAX_QUERY_LENGTH = 4000;
export const MAX_QUERY_TERMS = 200;
const MAX_GROUP_DEPTH = 10;

/** Longest first, so that `>=` is not read as `>`. */
const OPERATORS = ['<=', '>=', '<', '>', '='] as const;

const START_OF_CVE_ID = /^cve-\d{1,4}(?:-\d+)?$/i;

const AS_TEXT = 'To search for it as text, put it in quotes.';

/** A term that can't be read. The message counts positions from 1. */
export class QueryError extends LensError {
  readonly span: Span;
  /** The message without its advice. */
  readonly headline: string;

  constructor(
    { start, end }: Span,
    problem: string,
    readonly advice: string,
  ) {
    const headline = `${problem} at position ${start + 1}.`;
    super('bad-input', `${headline} ${advice}`);
    this.headline = headline;
    this.span = { start, end };
  }
}

export function parseCveQuery(text: string): Query {
  return parse(text, CVE_KEYS);
}

export function parseFindingQuery(text: string): Query<FindingValueKey> {
  return parse(text, FINDING_KEYS);
}

function parse<ValueKey>(text: string, keys: Keys<ValueKey>): Query<ValueKey> {
  if (text.length > MAX_QUERY_LENGTH) {
    throw pastLimit(MAX_QUERY_LENGTH, 'characters');
  }
  const tokens = tokenize(text);
  const terms = new GroupParser(tokens, keys).parseGroup();
  if (tokens[0] && terms.length === 0) {
    throw new QueryError(tokens[0], 'Nothing to search for', 'Only letters and digits are searched.');
  }
  if (
    listConditions(terms).reduce((sum, term) => sum + ('words' in term ? term.words.length : 1), 0) >
    MAX_QUERY_TERMS
  ) {
    throw pastLimit(MAX_QUERY_TERMS, 'words and terms');
  }
  return terms;
}

/** Terms side by side bind more tightly than `OR`. */
class GroupParser<ValueKey> {
  private at = 0;

  constructor(
    private readonly tokens: readonly QueryToken[],
    private readonly keys: Keys<ValueKey>,
  ) {}

  /** Reads up to the parenthesis that closes `opening`, or else to the end. */
  parseGroup(opening?: QueryToken, depth = 0): Query<ValueKey> {
    if (depth > MAX_GROUP_DEPTH) {
      throw pastLimit(MAX_GROUP_DEPTH, 'levels of parentheses');
    }
    const options = [this.parseTerms(depth)];
    let next = this.tokens[this.at++];
    for (; next && isSign(next, 'OR'); next = this.tokens[this.at++]) {
      options.push(this.parseTerms(depth));
      // An empty side would match everything.
      if (next.negated || options.some(({ length }) => length === 0)) {
        throw new QueryError(next, 'Misplaced OR', `Put a term on each side of it. ${AS_TEXT}`);
      }
    }
    if (opening && !next) {
      throw new QueryError(opening, 'Unclosed parenthesis', `End the group with ). ${AS_TEXT}`);
    }
    if (next && !opening) {
      throw new QueryError(next, 'Unexpected parenthesis', `Start the group with (. ${AS_TEXT}`);
    }
    return options.length > 1 ? [{ kind: 'choice', options, negated: false }] : options.flat();
  }

  private parseTerms(depth: number): Query<ValueKey> {
    const terms: Term<ValueKey>[] = [];
    for (let token = this.tokens[this.at]; token && !isSign(token, 'OR', ')'); token = this.tokens[this.at]) {
      const [before, after] = [this.tokens[this.at - 1], this.tokens[++this.at]];
      const { negated } = token;
      if (isSign(token, '(')) {
        const group = this.parseGroup(token, depth + 1);
        terms.push(
          ...(negated && group.length > 0 ? [{ kind: 'choice' as const, options: [group], negated }] : group),
        );
      } else if (!isConjunction(before, token, after)) {
        refuseOtherOperator(before, token, after);
        terms.push({ ...parseCondition(token, this.keys), negated });
      }
    }
    // Pasted text has stray dashes and signs.
    return terms.filter((term) => !('words' in term) || term.words.length > 0);
  }
}

/** Terms side by side must all hold anyway. Between words, a lower-case "and" is a word. */
function isConjunction(
  before: QueryToken | undefined,
  token: QueryToken,
  after: QueryToken | undefined,
): boolean {
  return isSign(token, 'AND')
    ? Boolean(before && after)
    : isSign(token, 'and') && endsTerm(before) && startsTerm(after);
}

function endsTerm(token: QueryToken | undefined): boolean {
  return token?.key !== undefined || isSign(token, ')');
}

function startsTerm(token: QueryToken | undefined): boolean {
  return token?.key !== undefined || isSign(token, '(');
}

/** Beside a key or a group, such a word would be taken as text, and the query would quietly match next to nothing. */
function refuseOtherOperator(
  before: QueryToken | undefined,
  token: QueryToken,
  after: QueryToken | undefined,
): void {
  if (endsTerm(before) && startsTerm(after) && isSign(token, 'or', 'Or', '|', '||')) {
    const problem = `${/\w/.test(token.value) ? 'Lower-case' : 'Unknown operator'} "${token.value}"`;
    throw new QueryError(token, problem, `Did you mean OR? ${AS_TEXT}`);
  }
  if (
    (startsTerm(after) && isSign(token, 'NOT', 'not', '!')) ||
    (!token.key && /^!(\(|[a-z_]+:(?!:))/.test(token.value))
  ) {
    throw new QueryError(
      token,
      'Unknown negation',
      `Put - right before the term, as in -dev:true. ${AS_TEXT}`,
    );
  }
}

function pastLimit(limit: number, unit: string): LensError {
  return new LensError('limit', `The query is over the limit of ${formatNumber(limit)} ${unit}. Shorten it.`);
}

function parseCondition<ValueKey>(token: QueryToken, keys: Keys<ValueKey>): Condition<ValueKey> {
  const quoted = quotedText(token);
  if (token.key === undefined) {
    const [, name = '', comparison = ''] = /^(\w+)([<>=].*)/.exec(token.value) ?? [];
    // As text, `score>10` would quietly match next to nothing.
    if (keys.has(name.toLowerCase())) {
      const meant = shown(`${name}:${comparison.replace(/^=+/, '')}`);
      throw new QueryError(token, 'Missing colon', `Did you mean ${meant}? ${AS_TEXT}`);
    }
    const text = quoted ?? token.value;
    const bare = text.replace(/^\W+|[^\w}]+$/g, '');
    const id = idIn(bare) ?? START_OF_CVE_ID.exec(bare)?.[0].toUpperCase();
    return quoted === undefined
      ? { kind: 'words', words: splitWords(text), ...(id && { id }) }
      : { kind: 'phrase', words: splitWords(text) };
  }
  const spec = keys.get(token.key);
  if (!spec) {
    throw unknownKey(token, token.key, [...keys.keys()]);
  }
  const text = quoted ?? token.value;
  if (spec.kind === 'range') {
    return { kind: 'range', key: spec.key, bounds: parseBounds(token, text, spec) };
  }
  return { kind: 'value', key: spec.key, value: spec.read(text) ?? refuse(token, spec.expects) };
}

function quotedText(token: QueryToken): string | undefined {
  if (!/^["“”]/.test(token.value)) {
    return undefined;
  }
  if (!/.["“”]$/s.test(token.value)) {
    throw new QueryError(token, 'Unclosed quote', 'End the phrase with ".');
  }
  return token.value.slice(1, -1);
}

function parseBounds(token: QueryToken, text: string, { read, expects }: RangeKeySpec): Bound[] {
  const valueOf = (operand: string): Bound['value'] => read(operand) ?? refuse(token, expects);
  const [, first, last] = /^\[\s*(\S+)\s+([^\s\]]+)\s*\]$/.exec(text) ?? [];
  if (first === undefined || last === undefined) {
    const operator = OPERATORS.find((each) => text.startsWith(each));
    return [{ operator: operator ?? '=', value: valueOf(text.slice(operator?.length)) }];
  }
  const [low, high] = [valueOf(first), valueOf(last)];
  if (low > high) {
    throw new QueryError(token, 'Empty range', `Put the lower end first: ${shown(`[${last} ${first}]`)}.`);
  }
  return [
    { operator: '>=', value: low },
    { operator: '<=', value: high },
  ];
}

function refuse(token: QueryToken, expects: string): never {
  const problem = token.value ? `Invalid value ${shown(token.value)}` : 'Missing value';
  throw new QueryError(token, `${problem} for ${token.key ?? ''}`, `Expected ${expects}.`);
}

function unknownKey(token: QueryToken, key: string, names: string[]): QueryError {
  const meant =
    key === 'epss' ? 'score' : (names.find((name) => name.startsWith(key)) ?? closest(key, names));
  const advice = FINDING_KEYS.has(key) ? 'That key is for findings.' : AS_TEXT;
  return new QueryError(token, `Unknown key ${shown(key)}`, `Did you mean "${meant}"? ${advice}`);
}

function shown(text: string): string {
  return `"${truncate(oneLine(text), 40)}"`;
}
