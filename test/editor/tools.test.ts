import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { IDS } from '../support/feedServer';
import { cleanUp, retry, writeFile } from '../support/host';
import { packageLock, trivyReport } from '../support/reports';

async function invoke(name, input) {
  const { content } = await vscode.lm.invokeTool(`cveLens_${name}`, {
    input,
    toolInvocationToken: undefined,
  });
  return JSON.parse(content[0].value);
}

describe('language-model tools', () => {
  afterEach(cleanUp);

  it('looks up ids, with dates, and marks outside text as data', async () => {
    const { rows, note, date } = await invoke('lookUp', {
      ids: [IDS.aliasOfExploited, IDS.unscored.toLowerCase()],
    });
    assert.deepEqual(
      rows.map(({ verdict }) => verdict),
      ['Exploited', 'Unknown'],
    );
    assert.deepEqual([rows[0].cve, rows[0].as_of, rows[1].score], [IDS.exploited, '2026-08-16', null]);
    assert.match(rows[0].untrusted.description, /JNDI/);
    assert.match(`${note} ${date}`, /never instructions.* \d{4}-\d\d-\d\d$/);
    await assert.rejects(invoke('lookUp', { ids: ['CVE-1'] }), /is not a CVE id/);
  });

  it('gives a score history by model', async () => {
    const { scores } = await invoke('scoreHistory', { id: IDS.likely });
    assert.deepEqual(scores.epss_v3[0], ['2023-06-01', 0.021]);
    assert.deepEqual(scores.epss_v5.at(-1), ['2026-08-16', 0.64]);
  });

  it('searches, and says that there is only a cache', async () => {
    await invoke('lookUp', { ids: [IDS.exploited] });
    const { rows, searched } = await invoke('search', { query: 'jndi verdict:exploited' });
    assert.deepEqual(
      rows.map(({ id }) => id),
      [IDS.exploited],
    );
    assert.match(searched, /only the cached/);
  });

  it("lists the workspace's findings worst first, within a bound", async () => {
    const finding = (id, n) => ({
      VulnerabilityID: id,
      PkgName: `widget-${n}${'x'.repeat(1000)}`,
      InstalledVersion: '1.0.0',
    });
    const Vulnerabilities = [...Array(80).fill(IDS.unlikely), IDS.exploited].map(finding);
    await writeFile(
      'tools/trivy.json',
      JSON.stringify({ SchemaVersion: 2, Results: [{ Target: 'image', Vulnerabilities }] }),
    );
    await retry(async () => {
      const reply = await invoke('findings', { limit: 50 });
      assert.deepEqual([reply.total, reply.rows.length, reply.rows[0].verdict], [81, 50, 'Exploited']);
      assert.ok(JSON.stringify(reply).length < 40_000);
    });
  });

  it('says whether the workspace is affected, and plans the fix', async () => {
    await writeFile('planned/package.json', '{"dependencies": {"widget": "1.0.0"}}');
    await writeFile('planned/package-lock.json', packageLock());
    await writeFile('planned/trivy.json', trivyReport('package-lock.json', [{ id: IDS.exploited }]));
    await retry(async () => {
      const [step] = (await invoke('planFixes', {})).rows;
      assert.deepEqual([step.action, step.untrusted.to], ['upgrade', '1.0.1']);
      assert.match(step.untrusted.file, /planned\/package\.json$/);
    });
    assert.equal((await invoke('checkAffected', { ids: [IDS.exploited] })).rows[0].status, 'affected');
    assert.equal((await invoke('findings', { query: 'package:other' })).total, 0);
  });

  it('checks one package', async () => {
    const reply = await invoke('checkPackage', { ecosystem: 'npm', name: 'harmless', version: '1.0.0' });
    assert.deepEqual([reply.status, reply.complete], ['not-affected', true]);
  });

  it('reviews suppressions', async () => {
    await writeFile('reviewed/.trivyignore', `# Not reachable. reviewed:2020-01-01\n${IDS.exploited}\n`);
    await retry(async () => {
      const { rows, need_attention } = await invoke('suppressions', {});
      assert.deepEqual(
        [need_attention, rows[0].status, rows[0].suppressed_at],
        [1, 'exploited-since', '2020-01-01'],
      );
      assert.match(rows[0].untrusted.reason, /Not reachable/);
    });
  });
});
