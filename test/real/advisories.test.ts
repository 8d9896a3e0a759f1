import assert from 'node:assert/strict';
import { runCli } from '../support/cli';
import { realLockfiles, runOsvScanner } from '../support/osvScanner';
import { sharedPath } from '../support/shared';
import { tempFolder } from '../support/temp';

/** OSV-Scanner also checks a project's own package, and takes a `go` line, which is only a minimum, for the installed Go. */
const NO_DEPENDENCIES = ['bat', 'stdlib'];

const label = (name, version, id) => `${name.toLowerCase()} ${version.replace(/^v/, '')} ${id}`;

describe('check --offline with the real advisories', function () {
  this.timeout(180_000);
  const home = tempFolder();

  before(async () => {
    const from = sharedPath('data', 'advisories');
    assert.equal((await runCli(['sync', '--advisories', '--from', from], { home })).status, 0);
  });

  for (const { name, file } of realLockfiles()) {
    it(`finds what OSV-Scanner finds in ${name}`, async () => {
      const scanned = runOsvScanner(file).filter((each) => !NO_DEPENDENCIES.includes(each.package.name));
      // Each group of aliases is one finding, under any of its ids.
      const groups = scanned.flatMap(({ package: { name, version }, groups = [] }) =>
        groups.map(({ ids, aliases }) => [...ids, ...aliases].map((id) => label(name, version, id))),
      );
      const rows = (await runCli(['check', '--offline', '--json', file], { home })).json();
      const found = rows.map((row) => label(row.affected_package, row.version, row.vendor_issue_id));

      assert.ok(groups.length > 0);
      assert.deepEqual(
        found.map((each) => groups.find((group) => group.includes(each))?.[0] ?? each).sort(),
        groups.map(([first]) => first).sort(),
      );
    });
  }
});
