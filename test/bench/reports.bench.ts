import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { MIB } from '../../src/base/sizes';
import { readReports } from '../../src/scan/readReports';
import { bench, percentile, report, timings } from '../support/bench';
import { CLI } from '../support/cli';
import { testEngine } from '../support/engine';
import { loadFindings } from '../support/pipeline';
import { runInExtensionHost } from '../support/extensionHost';
import { packageLock, trivyReport } from '../support/reports';
import { sharedPath } from '../support/shared';
import { tempFolder } from '../support/temp';

const RUNS = 3;

/** A real Trivy report, its results repeated under other paths until the file has this size. */
function largeReport(megabytes: number) {
  const real = JSON.parse(fs.readFileSync(sharedPath('data/reports/trivy/image-juice-shop.json'), 'utf8'));
  const copies = Math.ceil((megabytes * MIB) / JSON.stringify({ Results: real.Results }, null, 2).length);
  const Results = Array.from({ length: copies }, (_, copy) =>
    real.Results.map((result) => ({
      ...result,
      Target: `${copy}/${result.Target}`,
      Vulnerabilities: result.Vulnerabilities?.map((each) => ({
        ...each,
        PkgPath: each.PkgPath && `${copy}/${each.PkgPath}`,
      })),
    })),
  ).flat();
  return path.join(tempFolder({ 'trivy.json': JSON.stringify({ ...real, Results }, null, 2) }), 'trivy.json');
}

const fastest = async (action: () => unknown) => Math.min(...(await timings(RUNS, action)));

function runNode(...args: string[]) {
  const env = { ...process.env, CVE_LENS_HOME: tempFolder(), CVE_LENS_URL: '' };
  assert.equal(spawnSync(process.execPath, args, { env, stdio: 'ignore' }).status, 0);
}

/** Where a package's report is, what it calls the lockfile, and whether only the version tells the lockfiles apart. */
const MONOREPOS = {
  'reports in one folder': (n) => [`reports/trivy-${n}.json`, `/ci/apps/app-${n}/package-lock.json`, '1.0.0'],
  'each beside its lockfile': (n) => [`apps/app-${n}/trivy.json`, '/build/package-lock.json', '1.0.0'],
  'known by their packages': (n) => [`reports/trivy-${n}.json`, '/build/package-lock.json', `1.0.${n}`],
};

async function placingTime(layout, size: number) {
  const others = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`package-${n}`, '1.0.0']));
  const apps = Array.from({ length: size }, (_, n) => layout(n));
  const files = apps.flatMap(([name, target, version], n) => [
    [name, trivyReport(target, [{ id: 'CVE-2030-1001', version }])],
    [`apps/app-${n}/package-lock.json`, packageLock({ widget: version, ...others })],
  ]);
  const root = tempFolder(Object.fromEntries(files));
  const reports = apps.map(([name]) => ({ file: path.join(root, name), named: false }));
  const place = () => readReports(reports, { roots: [root] });
  assert.deepEqual(
    (await place()).map(({ findings }) => findings[0].file),
    apps.map((_, n) => path.join(root, `apps/app-${n}/package-lock.json`)),
  );
  return percentile(await timings(9, place), 50);
}

bench(async () => {
  for (const [name, layout] of Object.entries(MONOREPOS)) {
    const value = (await placingTime(layout, 400)) / (await placingTime(layout, 40));
    report({ measure: `400 lockfiles and reports against 40: ${name}`, value, unit: 'x', target: 10 });
  }

  const [small, large] = [largeReport(10), largeReport(100)];
  const engine = testEngine();
  const { findings } = await loadFindings(engine, [large]);
  const bare = await fastest(() => JSON.parse(fs.readFileSync(large, 'utf8')));
  const loadSmall = await fastest(() => loadFindings(engine, [small]));
  const loadLarge = await fastest(() => loadFindings(engine, [large]));
  await engine.close();
  const bareProcess = await fastest(() =>
    runNode('-e', 'JSON.parse(fs.readFileSync(process.argv[1], "utf8"))', large),
  );
  const command = await fastest(() => runNode(CLI, 'findings', '--offline', '--json', large));
  report(
    { measure: `100 MB report (${findings.length} findings), read and merged`, value: loadLarge, unit: 'ms' },
    { measure: 'The same, against reading it and JSON.parse', value: loadLarge / bare, unit: 'x', target: 3 },
    { measure: 'The same, against a 10 MB report', value: loadLarge / loadSmall, unit: 'x', target: 12 },
    {
      measure: '`findings --json` on it, against a process that only parses it',
      value: command / bareProcess,
      unit: 'x',
    },
  );

  const versions = Object.fromEntries(Array.from({ length: 40_000 }, (_, n) => [`package-${n}`, '1.0.0']));
  const lockfile = packageLock({ widget: '1.0.0', ...versions }).replaceAll(
    '" }',
    `", "integrity": "${'x'.repeat(450)}" }`,
  );
  const folder = tempFolder({ 'package-lock.json': lockfile });
  const input = { large };
  const { stall } = await runInExtensionHost(`${__dirname}/reports.host.ts`, {
    folder,
    input,
    settings: { 'cveLens.offline': true },
  });
  report({
    measure: 'Longest stall of the editor: a 100 MB report beside a 20 MB lockfile',
    value: stall,
    unit: 'ms',
    target: 50,
  });
});
