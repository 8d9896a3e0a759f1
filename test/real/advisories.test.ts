import assert from 'node:assert/strict';
import { groupBy } from 'es-toolkit';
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
      // Each group of aliases is a finding under any of its ids, or one for each of its distinct CVEs.
      const groups = scanned.flatMap(({ package: { name, version }, groups = [] }) =>
        groups.map(({ ids, aliases }) => [...ids, ...aliases].map((id) => label(name, version, id))),
      );
      const rows = (await runCli(['check', '--offline', '--json', file], { home })).json();
      const found = rows.map((row) => label(row.affected_package, row.version, row.vendor_issue_id));

      assert.ok(groups.length > 0);
      const byGroup = groupBy(found, (each) => groups.find((group) => group.includes(each))?.[0] ?? each);
      for (const several of Object.values(byGroup).filter(({ length }) => length > 1)) {
        assert.deepEqual([...new Set(several.filter((each) => / CVE-/.test(each)))], several);
      }
      assert.deepEqual(Object.keys(byGroup).sort(), groups.map(([first]) => first).sort());
    });
  }
});
