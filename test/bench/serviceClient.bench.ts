import assert from 'node:assert/strict';
import { bench, longestStall, report } from '../support/bench';
import { testEngine } from '../support/engine';
import { startHostedService, TOKEN } from '../support/hostedService';

const FINDINGS = 50_000;

const finding = (n) => ({
  finding_id: `finding-${n}`,
  asset_display_name: `host-${n % 500}`,
  state: 'open',
  severity: 'high',
  title: `Finding ${n}`,
  description: 'A flaw in the "widget" lets a remote user run code. '.repeat(12),
  first_seen: '2026-01-01T00:00:00.000Z',
  port: 443,
  has_fix: true,
  scores: { epss_v5: 0.5, global: 0.4 },
  cve_identifiers: [`CVE-2024-${10_000 + n}`],
});

bench(async () => {
  const body = Buffer.from(JSON.stringify(Array.from({ length: FINDINGS }, (_, n) => finding(n))));
  const service = await startHostedService();
  service.answer = (_request, response) => response.end(body);
  const engine = testEngine({
    connection: { url: service.url, credentials: { kind: 'token', token: TOKEN } },
  });
  // Node loads its `fetch` on first use.
  await (await fetch(service.url)).text();
  gc();

  const start = performance.now();
  const stall = await longestStall(async () => {
    assert.equal((await engine.service.intel.searchFindings('')).length, FINDINGS);
  });
  const measure = `Reading 50,000 findings from a service (${Math.round(body.length / 1e6)} MB)`;
  report({ measure, value: performance.now() - start, unit: 'ms' });
  report({ measure: `${measure}, longest stall`, value: stall, unit: 'ms', target: 50 });
  await Promise.all([engine.close(), service.close()]);
});
