import assert from 'node:assert/strict';
import fc from 'fast-check';
import { formatPercent, formatPercentile, formatThreshold } from '../../../src/model/wording';

describe('a score beside its threshold', () => {
  it('gets more digits only where rounding would cross the threshold', () => {
    const shown = [0.094, 0.0996, 0.09999, 0.1, 0.104].map((score) => formatPercent(score, 0.1));
    assert.deepEqual(shown, ['9.4%', '9.96%', '9.999%', '10%', '10%']);
    assert.equal(formatPercent(0.1242, 0.124), '12.4%');
  });

  it('is never in the 100th percentile', () => {
    assert.equal(formatPercentile(1), '99th percentile');
  });

  it('is printed on the side of the threshold that it is on', () => {
    const near = fc.tuple(fc.integer({ min: 200, max: 99_000 }), fc.integer({ min: -99, max: 99 }));
    const property = fc.property(near, ([steps, offset]) => {
      const [threshold, score] = [steps / 1e5, (steps + offset) / 1e5];
      const isShownAbove =
        parseFloat(formatPercent(score, threshold)) >= parseFloat(formatThreshold(threshold));
      assert.equal(isShownAbove, score >= threshold);
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
