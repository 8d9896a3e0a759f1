import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { runCli } from '../support/cli';
import { listen } from '../support/loopback';
import { program } from '../support/programs';
import { sharedPath } from '../support/shared';
import { tempFolder } from '../support/temp';

const REASON = 'Say "no" & \'yes\' # <b> ]]> \\ exp:2001-01-01\nCVE-2019-10744\n[x]: café 日本 🙂';

const real = (name) => fs.readFileSync(sharedPath('data', name));

/** Scanners exit 1 when they find something, so only the output tells a failure. */
function run(program, args, cwd, env = {}): Promise<{ stdout: string; stderr: string; failed: boolean }> {
  return new Promise((resolve) =>
    execFile(
      program,
      args,
      { cwd, env: { ...process.env, ...env }, maxBuffer: Infinity },
      (error, stdout, stderr) => resolve({ stdout, stderr, failed: error !== null }),
    ),
  );
}

function projectOf(files) {
  const [cwd, home] = [tempFolder(files), tempFolder()];
  const cli = (...args) => runCli([...args, '--offline'], { cwd, home });
  return {
    cwd,
    cli,
    read: (name) => fs.readFileSync(path.join(cwd, name), 'utf8'),
    write: (name, text) => fs.writeFileSync(path.join(cwd, name), text),
    async ignore(...args) {
      const result = await cli('ignore', ...args, '--reason', REASON, '--json');
      assert.equal(result.status, 0, result.stderr);
      return { written: result.json().map(({ file, id }) => `${file} ${id}`), stderr: result.stderr };
    },
    /** The findings that `check` counts. */
    check: async () => (await cli('check', '--json')).json(),
    expire(name) {
      this.write(name, this.read(name).replace('2999-01-01', '2020-01-01'));
    },
  };
}

const distinct = (values) => [...new Set(values)].sort();
const without = (all, ...gone) => {
  gone.forEach((each) => assert.ok(all.includes(each), `${each} was not reported`));
  return all.filter((each) => !gone.includes(each));
};

describe('after "cve-lens ignore", the real scanners', () => {
  it('OSV-Scanner drops a finding of the dependency check until it expires, and keeps the others', async () => {
    const project = projectOf({ 'app/requirements.txt': 'werkzeug==0.11\njinja2==2.10\n' });
    const advisories = sharedPath('data', 'advisories');
    await project.cli('sync', '--advisories', '--from', advisories, '--ecosystem', 'PyPI');
    const scan = async () => {
      const flags = ['--offline', '--no-resolve', '--format', 'json', '-L', 'app/requirements.txt'];
      const { stdout } = await run(program('osv-scanner'), ['scan', 'source', ...flags], project.cwd, {
        OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY: advisories,
      });
      const packages = JSON.parse(stdout).results.flatMap((result) => result.packages);
      const ids = distinct(packages.flatMap(({ groups }) => groups.flatMap(({ aliases }) => aliases)));
      const ours = (await project.check()).flatMap(({ cve_identifiers }) => cve_identifiers);
      assert.deepEqual(
        distinct(ours),
        ids.filter((id) => id.startsWith('CVE-')),
      );
      return distinct(ours);
    };
    const before = await scan();
    const { written } = await project.ignore('cve-2019-14806', '--until', '2999-01-01');
    assert.deepEqual(written, ['app/osv-scanner.toml PYSEC-2019-140']);
    assert.deepEqual(await scan(), without(before, 'CVE-2019-14806'));
    project.expire('app/osv-scanner.toml');
    assert.deepEqual(await scan(), before);
  });

  describe('Trivy', () => {
    const [GHSA, SHARED] = ['GHSA-5mrr-rgp6-x4gr', 'CVE-2021-42378'];

    /** The real report, in which one finding has a CVE beside Trivy's own GHSA id. */
    function trivyProject(files = {}) {
      const report = String(real('reports/trivy/image-juice-shop.json')).replace(
        `"VulnerabilityID": "${GHSA}",`,
        '$& "VendorIDs": ["CVE-2030-1001"],',
      );
      return projectOf({ 'trivy.json': report, ...files });
    }

    async function scan(project, ...flags) {
      const args = ['convert', '--quiet', '--format', 'json', ...flags, 'trivy.json'];
      const { stdout, stderr, failed } = await run(program('trivy'), args, project.cwd);
      assert.equal(failed, false, stderr);
      const found = JSON.parse(stdout).Results.flatMap(({ Vulnerabilities = [] }) => Vulnerabilities);
      const theirs = distinct(found.map((each) => `${each.VulnerabilityID} ${each.PkgName}`));
      const ours = (await project.check()).map(
        (each) => `${each.vendor_issue_id.replace('CVE-2030-1001', GHSA)} ${each.affected_package}`,
      );
      assert.deepEqual(distinct(ours), theirs);
      return theirs;
    }

    it('applies .trivyignore to a finding that it knows by a GHSA id, until it expires', async () => {
      const project = trivyProject();
      const before = await scan(project);
      const { written, stderr } = await project.ignore('CVE-2030-1001', '--until', '2999-01-01');
      assert.deepEqual(written, [`.trivyignore ${GHSA}`]);
      assert.match(stderr, /has no scope/);
      assert.deepEqual(await scan(project), without(before, `${GHSA} marsdb`));
      project.expire('.trivyignore');
      assert.deepEqual(await scan(project), before);
    });

    it('applies the YAML form to one package, with the flag that was named, until it expires', async () => {
      const name = '.trivyignore.yaml';
      const project = trivyProject({ [name]: 'vulnerabilities:\n' });
      const before = await scan(project);
      const { stderr } = await project.ignore(SHARED, '--package', 'busybox', '--until', '2999-01-01');
      const flags = /only with "(.*)"/.exec(stderr)[1].split(' ');
      await project.ignore('CVE-2030-1001', '--until', 'never');
      const after = await scan(project, ...flags);
      assert.deepEqual(after, without(before, `${SHARED} busybox`, `${GHSA} marsdb`));
      assert.ok(after.includes(`${SHARED} ssl_client`));
      project.expire(name);
      assert.deepEqual(await scan(project, ...flags), without(before, `${GHSA} marsdb`));
    });
  });

  describe('pnpm', () => {
    const ADVISORIES = [
      ['jquery', 'GHSA-6c3j-c64m-qhgq', 'CVE-2019-11358', '3.3.9'],
      ['lodash', 'GHSA-jf85-cpcp-j695', 'CVE-2019-10744', '4.17.4'],
    ].map(([name, ghsa, cve, version], at) => ({
      id: at + 1,
      module_name: name,
      title: 'Prototype pollution',
      severity: 'high',
      vulnerable_versions: `<=${version}`,
      url: `https://github.com/advisories/${ghsa}`,
      github_advisory_id: ghsa,
      cves: [cve],
      findings: [{ version, paths: [`.>${name}`] }],
    }));
    const [JQUERY, LODASH] = ADVISORIES.map((each) => each.github_advisory_id);
    const eachPackage = (write) =>
      ADVISORIES.map((each) => write(each.module_name, each.findings[0].version));
    const LOCKFILE = [
      "lockfileVersion: '9.0'\nsettings:\n  autoInstallPeers: true\n  excludeLinksFromLockfile: false",
      'importers:\n  .:\n    dependencies:',
      ...eachPackage(
        (name, version) => `      ${name}:\n        specifier: ${version}\n        version: ${version}`,
      ),
      'packages:',
      ...eachPackage(
        (name, version) => `  ${name}@${version}:\n    resolution: {integrity: sha1-${'A'.repeat(27)}=}`,
      ),
      'snapshots:',
      ...eachPackage((name, version) => `  ${name}@${version}: {}`),
    ].join('\n');

    let registry;
    before(async () => {
      const byId = Object.fromEntries(ADVISORIES.map((each) => [each.id, each]));
      const byName = Object.fromEntries(ADVISORIES.map((each) => [each.module_name, [each]]));
      const counts = { info: 0, low: 0, moderate: 0, high: 2, critical: 0 };
      const full = { actions: [], advisories: byId, metadata: { vulnerabilities: counts } };
      registry = await listen(({ url }, response) =>
        response
          .writeHead(url.includes('/security/') ? 200 : 404, { 'content-type': 'application/json' })
          .end(JSON.stringify(url.endsWith('/bulk') ? byName : full)),
      );
    });
    after(() => registry.close());

    async function audit(version, project) {
      const args = ['audit', '--json', `--registry=${registry.url}`];
      // The program is the pinned version already, so it need not be fetched.
      const env = { pnpm_config_pm_on_fail: 'ignore', npm_config_manage_package_manager_versions: 'false' };
      const { stdout, stderr } = await run(
        program(version === NINE ? 'pnpm 9' : 'pnpm 12'),
        args,
        project.cwd,
        env,
      );
      assert.match(stdout, /"advisories"/, stdout + stderr);
      const ids = Object.values<(typeof ADVISORIES)[number]>(JSON.parse(stdout).advisories).map(
        (each) => each.github_advisory_id,
      );
      return { stdout, ids: ids.sort() };
    }

    const [NINE, CURRENT] = ['9.15.9', '12.30.1'];
    for (const [version, isPinned, workspace, file] of [
      [NINE, true, undefined, 'package.json'],
      [NINE, false, 'packages:\n  - "."\n', 'package.json'],
      [CURRENT, true, undefined, 'pnpm-workspace.yaml'],
      [CURRENT, true, 'auditConfig:\n  ignoreGhsas: [GHSA-2222-3333-4444]\n', 'pnpm-workspace.yaml'],
    ] as const) {
      const how = `${isPinned ? 'pinned' : 'not pinned'}, ${workspace ? 'with' : 'without'} a workspace file`;
      it(`${version} applies ${file}: ${how}`, async () => {
        const manifest = {
          packageManager: isPinned ? `pnpm@${version}` : undefined,
          dependencies: Object.fromEntries(eachPackage((...pair) => pair)),
        };
        const project = projectOf({
          'package.json': JSON.stringify(manifest, null, 2),
          'pnpm-lock.yaml': LOCKFILE,
          ...(workspace && { 'pnpm-workspace.yaml': workspace }),
        });
        const before = await audit(version, project);
        assert.deepEqual(before.ids, [JQUERY, LODASH]);
        project.write('audit.json', before.stdout);
        assert.deepEqual((await project.ignore(JQUERY)).written, [`${file} ${JQUERY}`]);
        assert.deepEqual((await audit(version, project)).ids, [LODASH]);
        assert.deepEqual(
          (await project.check()).map((each) => each.affected_package),
          ['lodash'],
        );

        // The other version must still accept the project, if it is allowed to run.
        const unpinned = { ...JSON.parse(project.read('package.json')), packageManager: undefined };
        project.write('package.json', JSON.stringify(unpinned));
        if (!workspace?.startsWith('auditConfig')) {
          await audit(version === NINE ? CURRENT : NINE, project);
        }
      });
    }
  });
});
