import assert from 'node:assert/strict';
import fc from 'fast-check';
import { summarizeChange, newestFirst } from '../../../src/cve/changes';

const lines = (key: string, old: unknown, now: unknown) =>
  summarizeChange({ diff: { [key]: { old, new: now } } }).lines.map(({ kind, text }) => `${kind}: ${text}`);
const scores = (values: Record<string, number>) =>
  Object.fromEntries(Object.entries(values).map(([model, score]) => [model, { score }]));
const cvss = (score: number, privileges: string, source = 'nvd') => ({
  version: '3.1',
  score,
  vector: `CVSS:3.1/AV:N/AC:L/PR:${privileges}/UI:N/S:U/C:H/I:H/A:H`,
  sources: [source],
});

describe('changes in words', () => {
  it('names the metrics behind a new CVSS score, pairing entries by their source', () => {
    assert.deepEqual(
      lines('cvss', [cvss(7.2, 'H', 'vendor'), cvss(7.5, 'L')], [cvss(9.8, 'N'), cvss(7.2, 'H', 'vendor')]),
      ['up: CVSS 3.1 7.5 → 9.8: Privileges Required Low → None'],
    );
  });

  it('describes ratings that come and go', () => {
    assert.deepEqual(lines('cvss', [{ version: '2.0', score: 5 }], [cvss(9.8, 'N')]), [
      'other: CVSS 3.1 9.8 added (nvd)',
      'other: CVSS 2.0 5.0 removed',
    ]);
  });

  it('gives a line to each score that moved, with more digits for a small move', () => {
    const [before, after] = [
      { epss_v3: 0.5, epss_v4: 0.021, global: 0.9412 },
      { epss_v3: 0.5, epss_v4: 0.64, global: 0.9401 },
    ];
    assert.deepEqual(lines('scores', scores(before), scores(after)), [
      'up: EPSS v4 2.1% → 64%',
      'down: Global 94.12% → 94.01%',
    ]);
  });

  it('labels the jump to a new model, whether or not the old one stays', () => {
    for (const after of [{ epss_v5: 0.64 }, { epss_v4: 0.021, epss_v5: 0.64 }]) {
      assert.deepEqual(lines('scores', scores({ epss_v4: 0.021 }), scores(after)), [
        'model: EPSS v4 2.1% → EPSS v5 64%: model change, not a change in risk',
      ]);
    }
    assert.deepEqual(lines('scores', null, scores({ epss_v5: 0.64 })), [
      'other: EPSS v5 first scored at 64%',
    ]);
  });

  it('describes a listing as exploited', () => {
    assert.deepEqual(lines('known_exploited_added_at', null, '2021-12-10T00:00:00.000Z'), [
      'exploited: Added to the known-exploited list on 2021-12-10',
    ]);
  });

  it('shows unknown keys, and known ones of another shape', () => {
    assert.deepEqual(lines('has_patch', false, true), ['other: Has patch: no → yes']);
    assert.deepEqual(lines('references', ['a', 'b'], ['b', 'c']), ['other: References: added c; removed a']);
    assert.deepEqual(lines('scores', 1, 2), ['other: Scores: 1 → 2']);
  });

  it('orders by time in any zone, with undated entries last', () => {
    const times = [null, '2024-01-01T23:00:00-05:00', '2024-01-02T01:00:00Z'];
    const sorted = times.map((generatedAt) => summarizeChange({ generatedAt })).sort(newestFirst);
    assert.deepEqual(
      sorted.map(({ at }) => at),
      ['2024-01-02T04:00:00.000Z', '2024-01-02T01:00:00.000Z', null],
    );
  });

  it('gives short lines for any diff', () => {
    const member = fc.oneof(fc.jsonValue(), fc.record({ old: fc.jsonValue(), new: fc.jsonValue() }));
    const key = fc.oneof(fc.constantFrom('cvss', 'scores', 'known_exploited_added_at'), fc.string());
    fc.assert(
      fc.property(fc.dictionary(key, member), (diff) => {
        const worded = summarizeChange({ diff }).lines;
        return worded.length > 0 && worded.every(({ text }) => text.length > 0 && text.length <= 600);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
