import assert from 'node:assert/strict';
import { fromWireRecord } from '../../../src/wire/records';
import { wireRecord } from '../../support/wire';

describe('the wire format', () => {
  it('passes on unknown members at every depth, even those named like our own', () => {
    const more = { id: 1, state: 'theirs', computedAt: 2, unknownMembers: { a: 3 } };
    const record = {
      ...more,
      identifier: 'CVE-2024-0001',
      cvss: [{ score: 1, ...more }],
      cwes: [{ identifier: 'CWE-1', ...more }],
      platforms: [more],
      tags: more,
      exploitation_activity: more,
      scores: { global: { score: 0.5, ...more }, epss_v4: null },
      research_team_project: more,
      exploits: { ...more, framework_modules: [more], exploit_archive: [more], code_repos: [more] },
      cve_lens: { later: true, kev: more, affected: [more], ssvc: more },
    };
    const read = fromWireRecord(record);
    assert.deepEqual([read.id, read.state], ['CVE-2024-0001', undefined]);
    assert.deepEqual(wireRecord(read), record);
  });

  it('keeps absent members absent, and null ones null', () => {
    const bare = { identifier: 'CVE-2024-0001' };
    const nulls = {
      ...bare,
      cwes: null,
      scores: null,
      exploits: { code_repos: null },
      cve_lens: { kev: null },
    };
    assert.deepEqual([bare, nulls].map(fromWireRecord).map(wireRecord), [bare, nulls]);
  });
});
