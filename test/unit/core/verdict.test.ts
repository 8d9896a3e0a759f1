import assert from 'node:assert/strict';
import { mainCvss, metricsInWords } from '../../../src/core/cvss';
import { DEFAULT_SCORING, epssModelOn, scoreOf } from '../../../src/core/models';
import { AnyCveRecordSchema } from '../../../src/core/records';
import { summarize } from '../../../src/core/summary';
import { toTimestamp } from '../../../src/core/time';
import { validate } from '../../../src/core/validate';
import { assess, worstFirst } from '../../../src/core/verdict';
import { formatPercent, formatPercentile, verdictLine } from '../../../src/core/wording';

const record = (fields) => ({ identifier: 'CVE-2023-900001', ...fields });
const scored = (score) => ({ scores: { epss_v5: { score } } });
const line = (fields) => verdictLine(assess(record(fields), DEFAULT_SCORING));
const noKev = { cve_lens: { missing: ['kev'] } };

describe('the verdict', () => {
  const cases: [object, string][] = [
    [{ known_exploited_added_at: '2024-01-01T00:00:00.000Z' }, 'Exploited'],
    [{ exploitation_activity: { '0_to_7_days': true }, ...noKev }, 'Exploited'],
    [scored(0.1), 'Likely · EPSS v5 10%'],
    [{ ...scored(0.09), exploits: { exploit_archive: ['anything'] } }, 'Exploit available · EPSS v5 9%'],
    [{ ...scored(0.00357), exploits: { code_repos: [{}] } }, 'Unlikely · EPSS v5 0.36%'],
    [
      { cvss: [{ score: 9.8 }], scores: { epss_v5: { score: null } } },
      'Unknown · no score · CVSS 9.8 Critical',
    ],
    [{ ...scored(0.5), ...noKev }, 'Likely (exploitation not checked) · EPSS v5 50%'],
    [{ ...scored(0.01), ...noKev }, 'Unknown (exploitation not checked) · EPSS v5 1%'],
    [{ ...scored(0.5), cve_lens: { state: 'rejected' } }, 'Rejected'],
    [{ has_exploitation_activity: true, cve_lens: { state: 'reserved' } }, 'Exploited'],
  ];
  for (const [fields, expected] of cases) {
    it(`is "${expected}" for ${JSON.stringify(fields)}`, () => assert.equal(line(fields), expected));
  }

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
    assert.equal(scoreOf({ scores }, 'auto').model, 'epss_v10');
    assert.equal(scoreOf({ scores: { ...scores, global: { score: 0 } } }, 'auto').model, 'global');
    assert.equal(scoreOf({ scores }, 'global').model, 'epss_v10');
    assert.equal(scoreOf({ scores }, 'epss_v3'), null);
    assert.deepEqual(['2025-03-16', '2025-03-17'].map(epssModelOn), ['epss_v3', 'epss_v4']);
  });

  it('says that there is no CVSS only once its feeds have answered', () => {
    const origin = (missing) => {
      const records = [record({ cve_lens: { missing } })];
      return summarize({ id: records[0].identifier, records, problems: [] }, DEFAULT_SCORING).lines.at(-1);
    };
    assert.deepEqual([[], ['epss'], ['nvd'], ['cve-list']].map(origin), [
      'No CVSS',
      'No CVSS',
      'CVSS unknown',
      'CVSS unknown',
    ]);
  });

  it('keeps unknown members of any type, at any depth', () => {
    const later = record({
      exploitation_activity: { alltime: false, last_seen: '2020' },
      tags: { confidence: 3 },
      cvss: [{ metrics: { base_score: 9 } }],
    });
    assert.deepEqual(validate(AnyCveRecordSchema, later, 'bad-reply', ''), later);
    assert.throws(() =>
      validate(AnyCveRecordSchema, record({ exploitation_activity: { alltime: 'yes' } }), 'bad-reply', ''),
    );
  });

  it('reads the branded spellings', () => {
    const branded = record({ cisa_kev_added_at: '2024-01-01', exploits: { metasploit: [{}] }, extra: 1 });
    assert.deepEqual(
      validate(AnyCveRecordSchema, branded, 'bad-reply', ''),
      record({ known_exploited_added_at: '2024-01-01', exploits: { framework_modules: [{}] }, extra: 1 }),
    );
  });
});

describe('figures', () => {
  it('never rounds a score to 0% or 100%', () => {
    assert.deepEqual(
      [0, 0.00357, 0.021, 0.64, 0.996, 1].map((each) => formatPercent(each)),
      ['<0.01%', '0.36%', '2.1%', '64%', '99.6%', '>99.9%'],
    );
  });

  it('words percentiles', () => {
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
    const words = (vector) => metricsInWords({ vector }).map(({ name, value }) => `${name} ${value}`);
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
