import assert from 'node:assert/strict';
import { timelineMarks, momentText, shownPeriod, toTimeline } from '../../../src/webview/history/timeline';

const point = (computedAt: string, score: number | null = 0.5) => ({ computedAt, score });
const timeline = (scores) => toTimeline({ id: 'CVE-2021-44228', scores });
const table = ({ rows }) => rows.map(({ time, values }) => [momentText(time), ...values.keys()].join(' '));

describe('score timeline', () => {
  it("keeps each model's points apart, in rows by day, and plots no missing score as zero", () => {
    const scores = {
      epss_v5: [point('2026-06-16T09:00:00Z'), point('2026-06-15T09:00:00Z', null), point('soon')],
      epss_v4: [point('2026-06-16T03:00:00Z'), point('2026-06-14T03:00:00Z')],
      global: null,
    };
    assert.deepEqual(table(timeline(scores)), ['2026-06-14 epss_v4', '2026-06-16 epss_v4 epss_v5']);
  });

  it('loses no point of a model that runs twice a day', () => {
    const scores = { global: [point('2026-06-16T21:00:00Z'), point('2026-06-16T09:00:00Z')] };
    assert.deepEqual(table(timeline(scores)), ['2026-06-16 09:00 global', '2026-06-16 21:00 global']);
  });

  it('stretches to a mark nearby, but not to a distant one', () => {
    const year = timeline({ epss_v4: [point('2025-07-01')], epss_v5: [point('2026-07-01')] });
    const record = {
      id: 'CVE-2014-0160',
      publishedAt: '2014-04-07',
      knownExploitedAt: '2025-06-20',
    };
    const marks = timelineMarks(record, year);
    assert.deepEqual(
      marks.map(({ label }) => label),
      ['Published', 'Added to KEV', 'EPSS v5 begins'],
    );
    assert.equal(momentText(shownPeriod(year, marks, null).from), '2025-06-20');
    assert.equal(momentText(shownPeriod(year, marks, 30).from), '2026-06-01');
  });
});
