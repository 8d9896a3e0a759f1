import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { runCli } from '../support/cli';
import { assertValidSbom } from '../support/cycloneDx';
import { realLockfiles, runOsvScanner } from '../support/osvScanner';
import { program } from '../support/programs';
import { tempFolder } from '../support/temp';

describe('the SBOM of a real lockfile, read by other tools', () => {
  const env = { HOME: tempFolder(), SYFT_CHECK_FOR_APP_UPDATE: 'false' };
  const readWith = (name, ...args: string[]) =>
    JSON.parse(String(execFileSync(program(name), args, { env, stdio: 'pipe', maxBuffer: 2 ** 28 })));
  const sorted = (values: string[]) =>
    [...new Set(values.map((each) => decodeURIComponent(each).toLowerCase()))].sort();
  const advisories = (file: string) =>
    sorted(
      runOsvScanner(file)
        // It takes the `go` line for the installed Go, and checks the Rust project's own crate.
        .filter((found) => !['stdlib', 'bat'].includes(found.package.name))
        .flatMap(({ package: { version }, vulnerabilities = [] }) =>
          vulnerabilities.map(({ id }) => `${id} ${version.replace(/^v/, '')}`),
        ),
    );

  for (const { name, file } of realLockfiles()) {
    it(name, async () => {
      const { stdout } = await runCli(['sbom', file]);
      await assertValidSbom(stdout);
      const sbom = path.join(tempFolder({ 'app.cdx.json': stdout }), 'app.cdx.json');
      const urls = sorted(
        JSON.parse(stdout).components.flatMap(({ purl, version }) => (version ? purl : [])),
      );
      assert.ok(urls.length > 10);

      const { artifacts } = readWith('syft', 'convert', sbom, '-o', 'syft-json');
      assert.deepEqual(
        sorted(artifacts.flatMap(({ purl, version }) => (purl && /\d/.test(version) ? purl : []))),
        urls,
      );
      const offline = ['--offline-scan', '--skip-db-update', '--skip-version-check', '--disable-telemetry'];
      const { Results } = readWith(
        'trivy',
        'sbom',
        ...offline,
        '--scanners',
        'license',
        '--list-all-pkgs',
        '-f',
        'json',
        sbom,
      );
      const packages = Results.flatMap(({ Packages = [] }) => Packages.filter(({ Version }) => Version));
      assert.deepEqual(sorted(packages.map(({ Identifier }) => Identifier.PURL)), urls);
      assert.deepEqual(advisories(sbom), advisories(file));
    });
  }
});
