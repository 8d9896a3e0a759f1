import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { createGunzip } from 'node:zlib';
import { bench, report } from '../support/bench';
import { runCli } from '../support/cli';
import { sharedPath, startRealMirror } from '../support/shared';
import { tempFolder } from '../support/temp';

const CVES = 3000;

/** Evenly spread over the real CVE List, so that some are rejected or have no score. */
async function realIds() {
  const input = fs.createReadStream(sharedPath('data', 'feeds', 'cve-list.jsonl.gz')).pipe(createGunzip());
  const all = [];
  for await (const line of createInterface({ input })) {
    all.push(/"cveId":"([^"]+)"/.exec(line)[1]);
  }
  return Array.from({ length: CVES }, (_, n) => all[Math.floor((n * all.length) / CVES)]);
}

bench(async () => {
  const [mirror, ids] = await Promise.all([startRealMirror(), realIds()]);
  const Vulnerabilities = ids.map((id, n) => ({
    VulnerabilityID: id,
    PkgName: `package-${n}`,
    InstalledVersion: '1.0.0',
  }));
  const trivy = { SchemaVersion: 2, Results: [{ Target: 'image', Vulnerabilities }] };
  const cwd = tempFolder({ 'trivy.json': JSON.stringify(trivy) });

  const start = performance.now();
  const { status, json, stderr } = await runCli(['findings', '--json', '--fail-on', 'exploited'], {
    cwd,
    mirror: mirror.url,
  });
  const taken = performance.now() - start;
  assert.deepEqual([status, json().length], [1, CVES], stderr);
  const measure = 'A cold gate on a report with 3,000 CVEs';
  report(
    { measure: `${measure}, requests`, value: (await mirror.requests()).length, target: 30 },
    { measure, value: taken, unit: 'ms' },
  );
  await mirror.close();
});
