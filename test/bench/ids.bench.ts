import assert from 'node:assert/strict';
import fs from 'node:fs';
import { findIds } from '../../src/model/ids';
import { bench, percentile, report, timings } from '../support/bench';
import { sharedPath } from '../support/shared';

bench(async () => {
  const lockfile = fs.readFileSync(sharedPath('data', 'lockfiles', 'pnpm-lock.yaml'), 'utf8');
  const text = lockfile.repeat(Math.ceil(20e6 / lockfile.length));
  const barePass = () => [...text.matchAll(/CVE-\d{4}-\d{4,}/gi)];
  assert.equal(findIds(text).filter(({ id }) => id.startsWith('CVE')).length, barePass().length);

  const pairs = [];
  while (pairs.length < 21) {
    pairs.push([...(await timings(1, barePass)), ...(await timings(1, () => findIds(text)))]);
  }
  const [bare, ours] = [0, 1].map((side) =>
    percentile(
      pairs.map((pair) => pair[side]),
      50,
    ),
  );
  report(
    { measure: 'Ids in 20 MB, median', value: ours, unit: 'ms' },
    { measure: 'Ids in 20 MB, against one bare regex pass', value: ours / bare, unit: 'x', target: 1.5 },
  );
});
