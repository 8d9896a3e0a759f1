import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { inventoryOfPaths } from '../../src/inventory/paths';
import { packageNameKey } from '../../src/ecosystems/names';
import { program } from '../support/programs';
import { sharedPath } from '../support/shared';
import { ROOT, tempFolder } from '../support/temp';
import { SAMPLES } from '../unit/ecosystems/samples';

const label = ({ ecosystem, name, version }) =>
  `${ecosystem} ${packageNameKey(ecosystem, name)} ${version.replace(/^v/, '')}`;
const sorted = (packages) => [...new Set(packages.map(label))].sort();

/** OSV-Scanner takes the `go` line for the standard library's version, though it is only a minimum. */
const isComparable = ({ name, version }) => version && name !== 'stdlib';

function scannerPackages(folder) {
  const flags = ['--offline', '--no-resolve', '--all-packages', '--format', 'json'];
  const { stdout } = spawnSync(program('osv-scanner'), ['scan', 'source', ...flags, folder], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  return JSON.parse(stdout).results.flatMap(({ packages }) => packages.map((each) => each.package));
}

/** @param local The names of the packages that only OSV-Scanner lists. */
async function assertSamePackages(folder, local: string[] = []) {
  const ours = (await inventoryOfPaths([folder])).packages.filter(isComparable);
  const theirs = scannerPackages(folder).filter((each) => isComparable(each) && !local.includes(each.name));
  assert.notEqual(ours.length, 0);
  assert.deepEqual(sorted(ours), sorted(theirs));
}

const copyOf = (file) => tempFolder({ [path.basename(file)]: fs.readFileSync(file) });

describe("the inventory and OSV-Scanner's list of packages", () => {
  const REAL = {
    'lockfiles/pnpm-lock.yaml': [],
    'lockfiles/go/go.mod': [],
    'lockfiles/pdm/pdm.lock': [],
    'lockfiles/poetry/poetry.lock': [],
    'lockfiles/rust/Cargo.lock': ['bat'],
    'reports/pairs/npm-three-scanners/package-lock.json': [],
    'reports/pairs/trivy-npm/package-lock.json': [],
    'reports/pairs/trivy-pnpm/pnpm-lock.yaml': [],
    'reports/pairs/trivy-pip/requirements.txt': [],
  };
  for (const [file, local] of Object.entries(REAL)) {
    it(`agree on ${file}`, () => assertSamePackages(copyOf(sharedPath('data', file)), local));
  }

  const OWN = {
    'Yarn classic': [],
    'Yarn Berry': ['shop'],
    Bun: [],
    uv: [],
    'Pipfile.lock': [],
    Bundler: ['shop'],
    Composer: ['acme/ours'],
  };
  for (const [title, local] of Object.entries(OWN)) {
    const { file, text } = SAMPLES[title];
    it(`agree on the ${title} sample`, () => assertSamePackages(tempFolder({ [file]: text }), local));
  }

  it('agree on go.sum, for a module from before Go 1.17', () =>
    assertSamePackages(
      tempFolder({
        'go.mod': 'module shop\ngo 1.16\nrequire example.org/web v1.0.0\n',
        'go.sum': ['web v1.0.0', 'text v0.3.0', 'unused v1.0.0/go.mod']
          .map((each) => `example.org/${each} h1:AA=\n`)
          .join(''),
      }),
    ));

  for (const [format, name] of [
    ['cyclonedx', 'shop.cdx.json'],
    ['spdx-json', 'shop.spdx.json'],
  ]) {
    it(`agree on Trivy's ${format} SBOM of this project`, async () => {
      const output = tempFolder();
      const offline = [
        '--offline-scan',
        '--skip-version-check',
        '--disable-telemetry',
        '--cache-dir',
        tempFolder(),
      ];
      const written = ['--include-dev-deps', '--format', format, '--output', path.join(output, name)];
      spawnSync(program('trivy'), [
        'fs',
        ...offline,
        ...written,
        copyOf(path.join(ROOT, 'package-lock.json')),
      ]);
      await assertSamePackages(output);
    });
  }
});
