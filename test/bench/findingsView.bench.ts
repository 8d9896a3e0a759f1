import { setTimeout } from 'node:timers/promises';
import { bench, percentile, report, timings } from '../support/bench';
import { listen } from '../support/loopback';
import { tempFolder } from '../support/temp';
import { startWorkbench } from '../support/workbench';

const FINDINGS = 50_000;
const CVES = 2000;
const RUNS = 3;
const SETTLE_MS = 3000;

const uuid = (kind: number, n: number) => `0000000${kind}-0000-4000-8000-${String(n).padStart(12, '0')}`;
const scoreOf = (cve: number) => ((cve * 7919) % CVES) ** 4 / CVES ** 4;

function finding(n: number) {
  const cve = n % CVES;
  const id = `CVE-2024-${900_000 + cve}`;
  const time = '2026-08-16T00:00:00.000Z';
  return {
    finding_id: uuid(1, n),
    asset_id: uuid(2, n % 701),
    asset_display_name: `host-${n % 701}.example.org`,
    source_id: uuid(3, 1),
    vuln_id: uuid(4, cve),
    state: 'open',
    severity: ['critical', 'high', 'medium', 'low'][cve % 4],
    vendor: 'scanner',
    vendor_issue_id: id,
    title: `A flaw in package-${cve % 400}`,
    description: 'A crafted request makes the parser read past the end of its buffer. '.repeat(4),
    first_seen: time,
    last_seen: time,
    state_updated_at: time,
    port: 443,
    protocol: 'tcp',
    service: 'https',
    affected_package: `package-${cve % 400}`,
    affected_file_path: `/usr/lib/package-${cve % 400}.so`,
    scan_output: `Installed version: 1.0.${n % 9}\nFixed version: 1.1.0`,
    has_fix: true,
    remediation: 'Upgrade to 1.1.0.',
    vulnerability_url: `https://example.org/vulnerabilities/${cve}`,
    vendor_attributes_url: null,
    scores: { epss_v5: scoreOf(cve) },
    cve_identifiers: [id],
    cve_rels: [`https://example.org/api/cves/${id}`],
  };
}

bench(async () => {
  const body = Buffer.from(JSON.stringify(Array.from({ length: FINDINGS }, (_, n) => finding(n))));
  let askedAt = 0;
  const service = await listen((request, response) => {
    response.setHeader('content-type', 'application/json');
    const identifier = /CVE-2024-(\d+)/.exec(request.url);
    if (identifier) {
      const scores = { epss_v5: { score: scoreOf(Number(identifier[1]) - 900_000) } };
      response.end(JSON.stringify({ identifier: identifier[0], scores }));
    } else if (request.url.startsWith('/api/findings/search')) {
      askedAt = Date.now();
      response.end(body);
    } else {
      response.end('{"saved_queries":[]}');
    }
  });

  /** From the request to the first finding on screen, in a window that has not shown the view before. */
  async function firstRows() {
    const workbench = await startWorkbench({
      folder: tempFolder(),
      env: { CVE_LENS_URL: service.url, CVE_LENS_TOKEN: 'token' },
      settings: { 'cveLens.feedMirror': service.url },
    });
    try {
      // The window's own start is not the view's cost.
      await workbench.page.locator('.statusbar-item', { hasText: 'CVE Lens' }).waitFor();
      await setTimeout(SETTLE_MS);
      const shownAt = workbench.page.evaluate(
        () =>
          new Promise<number>((resolve) => {
            const sidebar = document.querySelector('.part.sidebar');
            const look = () => sidebar.querySelector('[aria-label^="package-"]') && resolve(Date.now());
            new MutationObserver(look).observe(sidebar, { childList: true, subtree: true });
          }),
      );
      await workbench.runCommand('View: Show CVE Lens');
      return (await shownAt) - askedAt;
    } finally {
      await workbench.close();
    }
  }

  const [floors, shown] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    floors.push(
      ...(await timings(1, async () => (await fetch(`${service.url}/api/findings/search`)).json())),
    );
    shown.push(await firstRows());
  }
  const [floor, first] = [percentile(floors, 50), percentile(shown, 50)];
  report(
    {
      measure: `50,000 findings (${Math.round(body.length / 2 ** 20)} MB): fetch and parse`,
      value: floor,
      unit: 'ms',
    },
    { measure: 'The Findings view: from the request to its first rows', value: first, unit: 'ms' },
    { measure: 'The same, against fetch and parse', value: first / floor, unit: 'x', target: 1.5 },
  );
});
