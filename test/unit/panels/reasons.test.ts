import assert from 'node:assert/strict';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { whyUnknown } from '../../../src/webview/parts/values';
import { findingReasons } from '../../../src/webview/reasons';
import { fromWireRecord } from '../../../src/wire/records';

const record = (cve_lens) => fromWireRecord({ identifier: 'CVE-2024-9001', cve_lens });
const reasons = (cve_lens, total = 1) => findingReasons(record(cve_lens), total, DEFAULT_SCORING).join(' ');

describe("a page's words for what is absent", () => {
  it('call a field unknown only while one of its own sources has not answered', () => {
    assert.equal(
      whyUnknown(record({ missing: ['nvd'] }), 'cve-list', 'nvd'),
      'Unknown. NVD has not responded.',
    );
    assert.match(whyUnknown(record({ missing: ['service'] }), 'nvd'), /The service/);
    assert.equal(whyUnknown(record({ missing: ['epss'] }), 'nvd'), undefined);
  });

  it('tell a CVE without a score from one whose score is unavailable', () => {
    assert.match(reasons({ missing: [] }), /^It has no score/);
    assert.match(
      reasons({ missing: ['epss'] }, 2),
      /^CVE-2024-9001 is its worst CVE\. Its score is unavailable/,
    );
  });

  it("suggest no typo for an id in a scanner's report", () => {
    assert.match(reasons({ state: 'not-found' }), /^Nothing is known about CVE-2024-9001/);
  });
});
