import assert from 'node:assert/strict';
import { eventually, retry } from '../support/eventually';

describe('waiting in tests', () => {
  it('does not take a failed search for a result', async () => {
    await assert.rejects(
      eventually(() => [].find(Boolean), 0),
      /Still undefined/,
    );
    const results = [undefined, null, false, 'found'];
    assert.equal(await eventually(() => results.shift()), 'found');
  });

  it('fails with the last error when an assertion never holds', async () => {
    await assert.rejects(
      retry(() => assert.fail('never'), 0),
      /never/,
    );
  });
});
