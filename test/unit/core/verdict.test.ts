import assert from 'node:assert/strict';
import { mainCvss, describeMetrics } from '../../../src/model/cvss';
import { DEFAULT_SCORING, epssModelOn, modelScore } from '../../../src/model/models';
import { AnyCveRecordSchema } from '../../../src/wire/schemas';
import { summarize } from '../../../src/cve/summary';
import { toTimestamp } from '../../../src/base/time';
import { validate } from '../../../src/base/validate';
import { assess, assessAnswer, findingAssessor, verdictFacts, worstFirst } from '../../../src/model/verdict';
import { formatPercent, formatPercentile, verdictLine } from '../../../src/model/wording';
import { serviceFinding } from '../../../src/scan/serviceFindings';
import { fromWireFinding } from '../../../src/wire/finding';
import { fromWireRecord } from '../../../src/wire/records';

const wire = (fields) => ({ identifier: 'CVE-2023-900001', ...fields });
const record = (fields) => fromWireRecord(wire(fields));
const scored = (score) => ({ scores: { epss_v5: { score } } });
const noKev = { cve_lens: { missing: ['kev'] } };

describe('the verdict', () => {
  const [ID, NEXT, LAST, GHSA] = [
    'CVE-2023-900001',
    'CVE-2023-900002',
    'CVE-2023-900003',
    'GHSA-2222-3333-4444',
  ];
  const exploited = { known_exploited_added_at: '2024-01-01T00:00:00.000Z' };
  const rejected = (replacement_cve?) => ({ cve_lens: { state: 'rejected' }, replacement_cve });
  const cve = (fields, ...next) => ({
    id: ID,
    records: [record(fields)],
    replacements: next.map((each, at) => record({ identifier: [NEXT, LAST][at], ...each })),
    problems: [],
  });
  const advisory = (fields) => ({ id: GHSA, records: [], problems: [], ...fields });
  const osvDown = {
    code: 'source-unavailable',
    source: 'osv',
    severity: 'warning',
    failure: { message: '' },
  };

  // The line for the id alone, then for a finding on it where that differs, with the finding's own members.
  const cases: [what: string, answer: object, alone: string, inList?: string, own?: object][] = [
    ['a listed CVE', cve(exploited), 'Exploited'],
    ['reported activity', cve({ exploitation_activity: { '0_to_7_days': true }, ...noKev }), 'Exploited'],
    ['a score just under the threshold', cve(scored(0.0996)), 'Unlikely · EPSS v5 9.96%'],
    ['a score at the threshold', cve(scored(0.1)), 'Likely · EPSS v5 10%'],
    [
      'a public exploit',
      cve({ ...scored(0.09), exploits: { exploit_archive: ['anything'] } }),
      'Exploit available · EPSS v5 9%',
    ],
    [
      'only a repository',
      cve({ ...scored(0.00357), exploits: { code_repos: [{}] } }),
      'Unlikely · EPSS v5 0.36%',
    ],
    [
      'no score',
      cve({ cvss: [{ score: 9.8 }], scores: { epss_v5: { score: null } } }),
      'Unknown · no score · CVSS 9.8 Critical',
    ],
    [
      'a high score without KEV',
      cve({ ...scored(0.5), ...noKev }),
      'Likely (exploitation not checked) · EPSS v5 50%',
    ],
    [
      'a low score without KEV',
      cve({ ...scored(0.01), ...noKev }),
      'Unknown (exploitation not checked) · EPSS v5 1%',
    ],
    [
      'an exploited reserved id',
      cve({ has_exploitation_activity: true, cve_lens: { state: 'reserved' } }),
      'Exploited',
    ],
    ['a reserved id', cve({ cve_lens: { state: 'reserved' } }), 'Reserved', 'Unknown (CVE reserved)'],
    [
      'an id that nobody knows',
      cve({ cve_lens: { state: 'not-found' } }),
      'Not found',
      'Unknown (id not found)',
    ],
    ['a rejected CVE', cve({ ...scored(0.5), ...rejected() }), 'Rejected', 'Unknown (CVE rejected)'],
    ['a replaced CVE', cve(rejected(NEXT), exploited), `Exploited (replaced by ${NEXT})`],
    [
      'a chain of replacements',
      cve(rejected(NEXT), rejected(LAST), exploited),
      `Exploited (replaced by ${LAST})`,
    ],
    ['a cycle of replacements', cve(rejected(NEXT), rejected(ID)), 'Rejected', 'Unknown (CVE rejected)'],
    [
      'two replacements, one not checked',
      cve(rejected([NEXT, LAST]), scored(0.5), noKev),
      `Likely (replaced by ${NEXT}, exploitation not checked) · EPSS v5 50%`,
    ],
    ['a malicious package', advisory({ id: 'MAL-2024-1' }), 'Malicious package'],
    ['an advisory that OSV lacks', advisory({ advisory: null }), 'Not found', 'Unknown (id not found)'],
    [
      'an advisory while OSV is down',
      advisory({ problems: [osvDown] }),
      'Unknown',
      'Unknown (exploitation not checked)',
    ],
    [
      'a RustSec notice',
      advisory({}),
      'Unknown',
      'Unknown (unmaintained)',
      { informational: 'unmaintained' },
    ],
    [
      "a report's own CVSS",
      cve({ ...scored(0.5), cvss: [{ score: 9.8 }] }),
      'Likely · EPSS v5 50% · CVSS 9.8 Critical',
      'Likely · EPSS v5 50% · CVSS 7.5 High',
      { cvss: 7.5 },
    ],
    [
      'a higher own score',
      cve(scored(0.01)),
      'Unlikely · EPSS v5 1%',
      'Likely · Global 80%',
      { scores: { global: 0.8 } },
    ],
    ['a lower own score', cve(scored(0.5)), 'Likely · EPSS v5 50%', undefined, { scores: { global: 0.01 } }],
    ['a low own score alone', advisory({}), 'Unknown', 'Unknown · Global 1%', { scores: { global: 0.01 } }],
  ];
  const findingOn = (id, { scores, severity, ...located } = {}) => ({
    ...serviceFinding(fromWireFinding({ finding_id: 'a', vendor_issue_id: id, scores, severity })),
    // OSV is asked only about the project's own advisories.
    ...(!id.startsWith('CVE-') && { origin: 'project' }),
    ...located,
  });
  for (const [what, answer, alone, inList = alone, own] of cases) {
    it(`is "${inList}" for ${what}`, () => {
      assert.equal(verdictLine(assessAnswer(answer, DEFAULT_SCORING)), alone);
      const brief = {
        ...answer,
        records: answer.records.map(verdictFacts),
        replacements: answer.replacements?.map(verdictFacts),
      };
      assert.equal(
        verdictLine(findingAssessor(() => brief, DEFAULT_SCORING)(findingOn(answer.id, own))),
        inList,
      );
    });
  }

  it('orders findings with no CVE by their own severity', () => {
    const assessFinding = findingAssessor(() => advisory({}), DEFAULT_SCORING);
    const ordered = [{ cvss: 9.8 }, { severity: 'High' }, { cvss: 5 }, { severity: 'low' }, {}].map((own) =>
      assessFinding(findingOn(GHSA, own)),
    );
    assert.deepEqual(ordered.toReversed().sort(worstFirst), ordered);
  });

  it('orders by verdict, then score, then CVSS, with Unknown above Unlikely', () => {
    const ordered = [
      { has_exploitation_activity: true },
      scored(0.9),
      { ...scored(0.2), cvss: [{ score: 9 }] },
      { ...scored(0.2), cvss: [{ score: 5 }] },
      {},
      scored(0.05),
    ].map((fields) => assess(record(fields), DEFAULT_SCORING));
    assert.deepEqual(ordered.toReversed().sort(worstFirst), ordered);
  });

  it('takes global where present, else the newest EPSS, and never swaps one EPSS model for another', () => {
    const scores = { epss_v4: { score: 0.4 }, epss_v10: { score: 0.1 }, other: { score: 0.9 } };
    assert.equal(modelScore({ scores }, 'auto').model, 'epss_v10');
    assert.equal(modelScore({ scores: { ...scores, global: { score: 0 } } }, 'auto').model, 'global');
    assert.equal(modelScore({ scores }, 'global').model, 'epss_v10');
    assert.equal(modelScore({ scores }, 'epss_v3'), null);
    assert.deepEqual(['2025-03-16', '2025-03-17'].map(epssModelOn), ['epss_v3', 'epss_v4']);
  });

  it('says that there is no CVSS only once its feeds have answered', () => {
    const origin = (missing) => {
      const records = [record({ cve_lens: { missing } })];
      return summarize({ id: records[0].id, records, problems: [] }, DEFAULT_SCORING).lines.at(-1);
    };
    assert.deepEqual([[], ['epss'], ['nvd'], ['cve-list']].map(origin), [
      'No CVSS',
      'No CVSS',
      'CVSS unknown',
      'CVSS unknown',
    ]);
  });

  it('keeps unknown members of any type, at any depth', () => {
    const later = wire({
      exploitation_activity: { alltime: false, last_seen: '2020' },
      tags: { confidence: 3 },
      cvss: [{ metrics: { base_score: 9 } }],
    });
    assert.deepEqual(validate(AnyCveRecordSchema, later, 'bad-reply', ''), later);
    assert.throws(() =>
      validate(AnyCveRecordSchema, wire({ exploitation_activity: { alltime: 'yes' } }), 'bad-reply', ''),
    );
  });

  it('reads the branded spellings', () => {
    const branded = wire({ cisa_kev_added_at: '2024-01-01', exploits: { metasploit: [{}] }, extra: 1 });
    assert.deepEqual(
      validate(AnyCveRecordSchema, branded, 'bad-reply', ''),
      wire({ known_exploited_added_at: '2024-01-01', exploits: { framework_modules: [{}] }, extra: 1 }),
    );
  });
});

describe('numbers', () => {
  it('never rounds a score to 0% or 100%', () => {
    assert.deepEqual(
      [0, 0.00357, 0.021, 0.64, 0.996, 1].map((each) => formatPercent(each)),
      ['<0.01%', '0.36%', '2.1%', '64%', '99.6%', '>99.9%'],
    );
  });

  it('formats percentiles', () => {
    const ranks = [0.57299, 0.01, 0.12, 0.23, 1].map((each) => formatPercentile(each).split(' ')[0]);
    assert.deepEqual(ranks, ['57th', '1st', '12th', '23rd', '99th']);
  });

  it('shows the newest CVSS version, and has no Critical band in version 2', () => {
    const cvss = [
      { version: '2.0', score: 10 },
      { version: '3.1', score: 9.8 },
      { vector: 'CVSS:4.0/AV:N', score: 8.7, sources: ['x'] },
    ];
    assert.deepEqual(mainCvss({ cvss }), { version: '4.0', score: 8.7, band: 'High', sources: ['x'] });
    assert.equal(mainCvss({ cvss: cvss.slice(0, 1) }).band, 'High');
  });

  it('spells out a vector of any version', () => {
    const words = (vector) => describeMetrics({ vector }).map(({ name, value }) => `${name} ${value}`);
    assert.deepEqual(words('AV:N/Au:S/C:P'), [
      'Attack Vector Network',
      'Authentication Single',
      'Confidentiality Partial',
    ]);
    assert.deepEqual(words('CVSS:3.1/PR:L/S:C'), ['Privileges Required Low', 'Scope Changed']);
    assert.deepEqual(words('CVSS:4.0/AT:P/SC:H/S:P'), [
      'Attack Requirements Present',
      'Subsequent Confidentiality High',
    ]);
  });

  it('reads a time without a zone as UTC', () => {
    assert.deepEqual(['2024-02-03T04:05:06', '2024-02-03 05:05:06 +0100', 'soon'].map(toTimestamp), [
      '2024-02-03T04:05:06.000Z',
      '2024-02-03T04:05:06.000Z',
      null,
    ]);
  });
});
