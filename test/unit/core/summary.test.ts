import assert from 'node:assert/strict';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { summarize } from '../../../src/cve/summary';

describe('the summary of a CVE that was not found', () => {
  const id = 'CVE-2023-900008';
  const answer = { id, records: [{ id, state: 'not-found' }], problems: [] };

  it('names --live on the sample data, and only there', () => {
    assert.match(summarize(answer, DEFAULT_SCORING, true).lines.join(), /not in the sample.*--live/);
    assert.doesNotMatch(summarize(answer, DEFAULT_SCORING).lines.join(), /sample/);
  });
});
