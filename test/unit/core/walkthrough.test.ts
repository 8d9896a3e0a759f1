import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { distinctIds } from '../../../src/model/ids';
import { ROOT } from '../../support/temp';

const read = (file) => fs.readFileSync(path.join(ROOT, file), 'utf8');

describe("the walkthrough's example", () => {
  it('has only ids that the sample of npm start knows, with their CVEs', () => {
    const advisories = JSON.parse(read('examples/feeds/osv.json'));
    const cves = distinctIds(read('src/editor/walkthrough.ts')).map(
      (id) => advisories.find((advisory) => advisory.id === id)?.aliases[0] ?? id,
    );
    const sample = read('examples/service/cves.jsonl');
    assert.deepEqual(
      cves.map((id) => sample.includes(`"identifier":"${id}"`)),
      [true, true, true],
    );
  });
});
