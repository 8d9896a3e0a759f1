import { loadReaders, readDependencies } from '../../src/ecosystems/readers';
import { bench, report, timings } from '../support/bench';
import { runInExtensionHost } from '../support/extensionHost';
import { IDS, startFeedServer } from '../support/feedServer';
import { npmLockfile, trivyReport } from '../support/scans';
import { tempFolder } from '../support/temp';

const names = (amount) => Array.from({ length: amount }, (_, at) => `package-${at}`);
const needsOf = (at) => [`package-${at * 2 + 1}`, `package-${at * 2 + 2}`];
const MANIFEST = '{"dependencies": {"package-0": "^1.0.0"}}';

function pnpmLockfile(all) {
  const packages = all.map(
    (name) => `  ${name}@1.0.0:\n    resolution: {integrity: sha512-${'A'.repeat(88)}}\n`,
  );
  const snapshots = all.map(
    (name, at) =>
      `  ${name}@1.0.0:\n    dependencies:\n${needsOf(at)
        .map((need) => `      ${need}: 1.0.0\n`)
        .join('')}`,
  );
  return `lockfileVersion: '9.0'\npackages:\n${packages.join('\n')}snapshots:\n${snapshots.join('\n')}`;
}

function cargoLockfile(all) {
  const rest = `version = "1.0.0"\nsource = "registry+https://example.org/index"\nchecksum = "${'a'.repeat(64)}"`;
  return all
    .map(
      (name, at) => `[[package]]\nname = "${name}"\n${rest}\ndependencies = ${JSON.stringify(needsOf(at))}\n`,
    )
    .join('\n');
}

bench(async () => {
  const lockfiles = {
    'package-lock.json': npmLockfile(
      MANIFEST,
      Object.fromEntries(names(56_000).map((name, at) => [name, ['1.0.0', ...needsOf(at)]])),
    ),
    'pnpm-lock.yaml': pnpmLockfile(names(80_000)),
    'Cargo.lock': cargoLockfile(names(88_000)),
  };
  await loadReaders(Object.keys(lockfiles));
  for (const [file, text] of Object.entries(lockfiles)) {
    const [value] = await timings(1, () => readDependencies(file, text));
    report({ measure: `Reading a ${Math.round(text.length / 1e6)} MB ${file}`, value, unit: 'ms' });
  }

  const ids = [IDS.exploited, IDS.likely, IDS.unlikely, IDS.unscored, IDS.exploitAvailable];
  const findings = names(10_000).flatMap((name) =>
    ids.map((id) => [id, name, '1.0.0', '1.0.1', 'A flaw. '.repeat(236)]),
  );
  const folder = tempFolder({
    'package.json': MANIFEST,
    'package-lock.json': lockfiles['package-lock.json'],
    'trivy.json': trivyReport('package-lock.json', 'npm', findings),
  });
  const settings = {
    'cveLens.feedMirror': (await startFeedServer()).url,
    // The built-in merge conflict extension copies the whole text on each key, on the same thread.
    'merge-conflict.codeLens.enabled': false,
    'merge-conflict.decorators.enabled': false,
  };
  const value = await runInExtensionHost(`${__dirname}/dependencies.host.ts`, { folder, settings });
  report({
    measure: 'Typing in a marked 20 MB lockfile beside a 100 MB report, longest stall',
    value,
    unit: 'ms',
    target: 50,
  });
});
