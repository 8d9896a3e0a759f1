import assert from 'node:assert/strict';
import { rateCvss } from '../../../src/model/cvss';

describe('the source of a CVSS score', () => {
  it('is a name or nothing, and never one of the UUIDs in NVD data', () => {
    const sources = [
      '0b0ca135-0b70-47e7-9f44-1890c2a1c46c',
      '134c704f-9b21-4f2e-91b3-4a467353bcc0',
      'CISA-ADP',
      'nvd@nist.gov',
    ];
    assert.deepEqual(rateCvss({ score: 5, sources }).sources, ['CISA-ADP', 'nvd@nist.gov']);
  });
});
