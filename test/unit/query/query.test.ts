import assert from 'node:assert/strict';
import { mapValues } from 'es-toolkit';
import fc from 'fast-check';
import { LensError } from '../../../src/base/errors';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { completeQuery } from '../../../src/query/complete';
import { CVE_KEYS, FINDING_KEYS } from '../../../src/query/keys';
import { matchesCve, matchesFinding } from '../../../src/query/match';
import {
  MAX_QUERY_LENGTH,
  MAX_QUERY_TERMS,
  parseCveQuery,
  parseFindingQuery,
  QueryError,
} from '../../../src/query/parse';
import { fromWireFinding } from '../../../src/wire/finding';
import { fromWireRecord } from '../../../src/wire/records';

const RECORDS = mapValues(
  {
    a: {
      identifier: 'CVE-2021-44228',
      description: 'Remote code execution in the Café logger',
      platforms: [{ vendor: 'Apache Software', product: 'log4j' }],
      cwes: [{ identifier: 'CWE-502' }],
      cvss: [
        { version: '3.1', score: 10 },
        { version: '4.0', score: 9.3 },
      ],
      scores: { epss_v5: { score: 0.97 }, epss_v4: { score: 0.01 } },
      published_at: '2021-12-10T23:59:59.000Z',
      known_exploited_added_at: '2021-12-10T00:00:00.000Z',
      exploitation_activity: { '0_to_7_days': true, '8_to_30_days': false },
      cve_lens: { kev: { name: 'Log4Shell' } },
    },
    b: {
      identifier: 'CVE-2022-1000',
      description: 'Code for remote users: std::vector overflows, as in CVE-2022-2000.',
      platforms: [{ vendor: 'apache', product: 'http_server' }],
      cvss: [{ version: '2.0', score: 5 }],
      scores: { epss_v5: { score: 0.07 } },
      published_at: '2021-12-11T00:00:00.000Z',
      exploits: { exploit_archive: [{}] },
    },
    c: { identifier: 'CVE-2022-2000' },
  },
  fromWireRecord,
);

const FINDINGS = {
  x: {
    ...fromWireFinding({
      finding_id: '1',
      title: 'Logger runs code',
      state: 'open',
      severity: 'Critical',
      asset_display_name: 'Web 01',
      affected_package: '@acme/log',
      has_fix: true,
      cve_identifiers: ['CVE-2021-44228', 'CVE-2022-1000'],
    }),
    aliases: ['GHSA-jfh8-c2jp-5v3q'],
    records: [RECORDS.a, RECORDS.b],
  },
  y: { ...fromWireFinding({ finding_id: '2', has_fix: false, scores: { epss_v5: 0.2 } }), records: [] },
  z: { ...fromWireFinding({ finding_id: '3' }), records: [] },
};

const keysWhere = (subjects, test) =>
  Object.keys(subjects)
    .filter((key) => test(subjects[key]))
    .join('');
const cves = (text, scoring = DEFAULT_SCORING) =>
  keysWhere(RECORDS, (record) => matchesCve(parseCveQuery(text), record, scoring));

describe('the query language', () => {
  for (const [text, expected] of Object.entries({
    '': 'abc',
    'REMO cod': 'ab',
    emote: '',
    'cafe LÓGGER': 'a',
    log4sh: 'a',
    'remote - code': 'ab',
    '"remote code"': 'a',
    '“remote code”': 'a',
    '"remote cod"': '',
    '"logger apache"': '',
    '"http server"': 'b',
    '-"remote code"': 'bc',
    'std::vector': 'b',
    'remote=code -"score>10"': 'ab',
    'cve-2021-44228,': 'a',
    'CVE-2022-2000': 'bc',
    'Vendor:APACHE': 'b',
    'vendor:apache_software': 'a',
    'product:"HTTP Server"': 'b',
    'product:http': '',
    'score:7': 'b',
    'score:>7': 'a',
    'score:<=7': 'b',
    'score:[7 97]': 'ab',
    '-score:<10': 'ac',
    'cvss_score:[5 9.3]': 'ab',
    'cvss_v3_score:>=10': 'a',
    'cvss_v4_score:>=10': '',
    'published_at:2021-12-10': 'a',
    'published_at:>2021-12-10': 'b',
    'published_at:[2021-12-10 2021-12-11]': 'ab',
    'cwe:502': 'a',
    'cwe:cwe-50': '',
    'verdict:exploit_available': 'b',
    'verdict:unknown': 'c',
    'has_exploit:false': 'ac',
    'exp_activity:true exp_activity:cisa_kev exploitation_activity:0-7': 'a',
    'exp_activity:8-30': '',
  })) {
    it(`finds "${expected}" for ${text || 'nothing'}`, () => assert.equal(cves(text), expected));
  }

  it("compares the selected model's score", () => {
    assert.equal(cves('score:<5', { ...DEFAULT_SCORING, model: 'epss_v4' }), 'a');
  });

  for (const [text, expected] of Object.entries({
    'state:open severity:critical asset:web_01 package:@acme/log': 'x',
    'cve:ghsa-JFH8-c2jp-5v3q cve:cve-2022-1000': 'x',
    'has_fix:false': 'y',
    'has_fix:false OR severity:critical': 'xy',
    'has_fix:false OR severity:critical score:>50': 'xy',
    '(has_fix:false OR severity:critical) AND score:>50': 'x',
    '-(has_fix:false OR asset:"web 01")': 'z',
    '-(has_fix:true score:[1 100])': 'yz',
    '((logger()) OR (CVE-2021-44228))': 'x',
    '-has_fix:true': 'yz',
    '(score:>10) and has_fix:false': 'y',
    'score:>10': 'xy',
    'verdict:unknown': 'yz',
    'vendor:apache has_exploit:true logger cafe': 'x',
    'has_exploit:false': '',
  })) {
    it(`finds the findings "${expected}" for ${text}`, () => {
      const query = parseFindingQuery(text);
      assert.equal(
        keysWhere(FINDINGS, (subject) => matchesFinding(query, subject, DEFAULT_SCORING)),
        expected,
      );
    });
  }

  it('refuses the operators and lists of other languages, which would match nothing', () => {
    for (const [text, message] of Object.entries({
      'NOT dev:true': /Put - right before/,
      '!dev:true': /Put - right before/,
      'not (dev:true)': /Put - right before/,
      'package:a || package:b': /Did you mean OR/,
      '(package:a) or (package:b)': /Did you mean OR/,
      'package:a,b': /package:a OR package:b/,
      'via:@acme/*': /one full name/,
    })) {
      assert.throws(() => parseFindingQuery(text), message, text);
    }
    assert.equal(parseFindingQuery('does NOT check this or that').length, 6);
  });

  for (const [text, message] of Object.entries({
    'xz vendr:a': /Unknown key "vendr" at position 4\. Did you mean "vendor"/,
    'has-exploit:true': /Did you mean "has_exploit"/,
    'constructor:x': /Unknown key/,
    'severity:high': /for findings/,
    'a score:>high': /Invalid value ">high" for score at position 3.*0 to 100/,
    'xz cvss_score>=9': /Missing colon at position 4\. Did you mean "cvss_score:>=9"/,
    '-Vendor=apache': /Did you mean "Vendor:apache"/,
    'score:[1': /Invalid value/,
    'score:[50 10]': /lower end first/,
    'vendor:': /Missing value/,
    'verdict:safe': /one of exploited, likely/,
    'published_at:2023-02-30': /a date/,
    'a "open': /Unclosed quote at position 3/,
    '(a OR b': /Unclosed parenthesis at position 1/,
    'vendor:a)': /Unexpected parenthesis at position 9/,
    'a OR': /Misplaced OR at position 3/,
    '(OR a)': /Misplaced OR/,
    'vendor:a or vendor:b': /Did you mean OR/,
    '()': /Nothing to search for/,
    '***': /Nothing to search for/,
  })) {
    it(`refuses ${text}`, () => assert.throws(() => parseCveQuery(text), { kind: 'bad-input', message }));
  }

  it('has limits', () => {
    assert.throws(() => parseCveQuery('('.repeat(1000)), { kind: 'limit' });
    assert.equal(parseCveQuery('a '.repeat(MAX_QUERY_TERMS)).length, MAX_QUERY_TERMS);
    assert.throws(() => parseCveQuery('a.'.repeat(MAX_QUERY_TERMS + 1)), { kind: 'limit' });
    assert.throws(() => parseCveQuery('a'.repeat(MAX_QUERY_LENGTH + 1)), { kind: 'limit' });
  });

  it('completes keys and values', () => {
    const completed = (text) => completeQuery(text, CVE_KEYS).map(({ query }) => query);
    assert.deepEqual(completed('xz -VE'), ['xz -verdict:', 'xz -vendor:']);
    assert.deepEqual(completed('verdict:un'), ['verdict:unknown ', 'verdict:unlikely ']);
    assert.deepEqual(completed('(a OR -(ver'), ['(a OR -(verdict:']);
    assert.ok(completed('(').includes('(score:'));
    assert.deepEqual(completed('exp'), ['exploitation_activity:']);
    assert.deepEqual(completed('"remote ve'), []);
    assert.ok(completed('xz ').includes('xz score:'));
  });

  it('suggests only values that it accepts', () => {
    for (const [key, { suggestions }] of FINDING_KEYS) {
      suggestions.forEach((value) => assert.equal(parseFindingQuery(`${key}:${value}`).length, 1));
    }
  });

  const pieces = [...FINDING_KEYS.keys()]
    .map((key) => `${key}:`)
    .concat([...' -"[]<>=.:7()'], ' OR ', 'true', 'remote', '2021-12-10');
  const texts = fc
    .array(
      fc.oneof(
        { weight: 6, arbitrary: fc.constantFrom(...pieces) },
        fc.string({ unit: 'binary', maxLength: 3 }),
      ),
    )
    .map((parts) => parts.join(''));

  it('gives a query, or an error that lies on the text, for any input', () => {
    const property = fc.property(texts, (text) => {
      completeQuery(text, FINDING_KEYS);
      try {
        matchesFinding(parseFindingQuery(text), FINDINGS.x, DEFAULT_SCORING);
      } catch (error) {
        assert.ok(error instanceof LensError, error);
        if (error instanceof QueryError) {
          assert.match(text.slice(error.span.start, error.span.end), /^\S/);
          assert.ok(error.span.end <= text.length);
        }
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('splits the records in two by any term and its negation', () => {
    const terms = fc.oneof(
      fc.stringMatching(/^[a-z]{1,2}$/),
      fc
        .tuple(fc.constantFrom('score', 'cvss_score'), fc.constantFrom('<', '<=', '', '>', '>='), fc.nat(100))
        .map(([key, operator, value]) => `${key}:${operator}${value}`),
    );
    const property = fc.property(
      terms,
      (term) => [...cves(term), ...cves(`-${term}`)].sort().join('') === 'abc',
    );
    fc.assert(property, { seed: 1 });
  });
});
