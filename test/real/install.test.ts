import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { findEditor } from '../../scripts/editor/findEditor';
import { osvRecord } from '../support/advisories';
import { cloneProject } from '../support/clone';
import { IDS, startFeedServer } from '../support/feedServer';
import { connectMcp } from '../support/mcp';
import { packageLock } from '../support/reports';
import { tempFolder } from '../support/temp';

const run = promisify(execFile);
const npm = (cwd, ...args) => run('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd });

const PROJECT = {
  '.trivyignore': `# reviewed:2020-01-01\n${IDS.exploited}\n`,
  'trivy.json': JSON.stringify({
    SchemaVersion: 2,
    Results: [
      {
        Target: 'app',
        Vulnerabilities: [{ VulnerabilityID: IDS.likely, PkgName: 'widget', InstalledVersion: '1.0.0' }],
      },
    ],
  }),
};

const ADVISORY = osvRecord('GHSA-aaaa-bbbb-cccc', 'npm', 'widget', 'introduced 0, fixed 1.0.1', {
  aliases: [IDS.likely],
});
const NPM_PROJECT = {
  'package.json': '{"dependencies": {"widget": "1.0.0"}}',
  'package-lock.json': packageLock(),
  'index.js': "import widget from 'widget';\n",
};

/** From a finding to its fix, by command and over MCP. */
async function checkAndFix(bin, env) {
  const options = { cwd: tempFolder(NPM_PROJECT), env };
  await assert.rejects(run(bin, ['check', '--json'], options), { code: 1, stdout: new RegExp(IDS.likely) });
  await assert.rejects(run(bin, ['check', '--usage', '--json'], options), { stdout: /"usage":"imported"/ });

  const mcp = await connectMcp({ command: bin, args: ['mcp', '--osv'], ...options });
  try {
    assert.equal(mcp.tools.length, 8);
    assert.equal((await mcp.call('list_findings')).rows[0].untrusted.id, IDS.likely);
    assert.equal((await mcp.call('plan_fixes')).rows[0].untrusted.to, '1.0.1');
  } finally {
    await mcp.close();
  }

  await run(bin, ['fix', '--write'], options);
  assert.match(fs.readFileSync(path.join(options.cwd, 'package.json'), 'utf8'), /"widget": "1\.0\.1"/);
}

describe('the command line, installed outside the checkout @slow', () => {
  let feeds, nodes, clone;

  before(async () => {
    feeds = await startFeedServer();
    feeds.data.advisories[ADVISORY.id] = ADVISORY;
    feeds.data.matches['npm|widget|1.0.0'] = [ADVISORY.id];
    // code-server brings a Node 22 of its own.
    const candidates = [process.execPath, (await findEditor()).command];
    const versions = await Promise.all(
      candidates.map(async (node) => (await run(node, ['--version'])).stdout),
    );
    nodes = Object.fromEntries(versions.map((version, index) => [version.split('.')[0], candidates[index]]));
    assert.deepEqual(
      Object.keys(nodes),
      ['v20', 'v22'],
      'Run this on Node 20, with the conda-forge code-server.',
    );
    clone = cloneProject();
  });

  after(() => feeds.close());

  async function tarball() {
    await npm(clone, 'pack');
    return path.join(
      clone,
      fs.readdirSync(clone).find((name) => name.endsWith('.tgz')),
    );
  }

  for (const [origin, locate] of Object.entries({
    tarball,
    'git URL': () => `git+${pathToFileURL(clone)}`,
  })) {
    it(`runs its commands and both servers from a ${origin}, on Node 20 and 22`, async () => {
      const prefix = tempFolder({ 'package.json': '{}' });
      await npm(prefix, 'install', await locate());
      const bin = path.join(prefix, 'node_modules', '.bin', 'cve-lens');

      for (const node of Object.values(nodes)) {
        const env = {
          PATH: `${path.dirname(node)}${path.delimiter}${process.env.PATH}`,
          CVE_LENS_HOME: tempFolder(),
          CVE_LENS_FEED_MIRROR: feeds.url,
          CVE_LENS_SERVE_TOKEN: 'secret',
        };
        const options = { cwd: tempFolder(PROJECT), env };
        const shown = await run(bin, ['show', IDS.exploited], options);
        assert.match(shown.stdout, /Exploited/);
        assert.equal(shown.stderr, '');
        assert.equal(JSON.parse((await run(bin, ['findings', '--json'], options)).stdout).verdict, 'likely');
        await assert.rejects(run(bin, ['suppressions', '--json'], options), {
          code: 1,
          stdout: /exploited-since/,
        });

        await checkAndFix(bin, env);

        const server = spawn(bin, ['serve', '--port', '0'], options);
        const closed = once(server, 'close');
        try {
          const [url] = /http\S+/.exec(String(await Promise.race([once(server.stdout, 'data'), closed])));
          const reply = await fetch(`${url}/api/cves/${IDS.exploited}`, {
            headers: { authorization: 'Bearer secret' },
          });
          assert.equal((await reply.json()).has_exploitation_activity, true);
        } finally {
          server.kill();
        }
        assert.deepEqual(await closed, [0, null]);
      }
    });
  }
});
