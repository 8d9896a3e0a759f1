import fs from 'node:fs';
import path from 'node:path';
import { MIB } from '../../src/base/sizes';
import { bench, report } from '../support/bench';
import { runInExtensionHost } from '../support/extensionHost';
import { packageLock } from '../support/reports';
import { sharedPath } from '../support/shared';
import { tempFolder } from '../support/temp';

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

bench(async () => {
  const large = largeReport(100);
  const versions = Object.fromEntries(Array.from({ length: 40_000 }, (_, n) => [`package-${n}`, '1.0.0']));
  const lockfile = packageLock({ widget: '1.0.0', ...versions }).replaceAll(
    '" }',
    `", "integrity": "${'x'.repeat(450)}" }`,
  );
  const folder = tempFolder({ 'package-lock.json': lockfile });
  const input = { large };
  const { stall } = await runInExtensionHost(`${__dirname}/stall.host.ts`, {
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
