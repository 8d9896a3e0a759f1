import assert from 'node:assert/strict';
import path from 'node:path';
import * as vscode from 'vscode';
import { runCli } from '../support/cli';
import { IDS } from '../support/feedServer';
import { changeSetting, cleanUp, retry, workspaceUri, writeFile } from '../support/host';
import { grypeReport, packageLock, trivyReport } from '../support/reports';

const PROJECT = {
  'package-lock.json': packageLock({ widget: '1.0.0', gadget: '1.0.0', 'parity-only': '1.0.0' }),
  'trivy.json': trivyReport('package-lock.json', [
    { id: IDS.unlikely },
    { id: IDS.exploited },
    { id: IDS.exploitAvailable, name: 'gadget' },
    { id: IDS.rejected, name: 'gadget' },
  ]),
  'grype.json': grypeReport('package-lock.json', [
    { id: IDS.aliasOfExploited },
    { id: IDS.withoutCve },
    { id: IDS.unscored, name: 'gadget' },
  ]),
  '.trivyignore': `${IDS.exploitAvailable}\n${IDS.unscored}\n`,
};

function check() {
  return runCli(['check', '--json'], {
    cli: path.join(vscode.extensions.getExtension('cve-lens.cve-lens').extensionPath, 'dist', 'cli.js'),
    cwd: workspaceUri().fsPath,
    mirror: vscode.workspace.getConfiguration('cveLens').get('feedMirror'),
  });
}

async function listInEditor() {
  const { content } = await vscode.lm.invokeTool('cveLens_findings', {
    input: {},
    toolInvocationToken: undefined,
  });
  return JSON.parse(content[0].value);
}

describe('the editor and `cve-lens check`', () => {
  afterEach(cleanUp);

  it('have the same ids, verdicts, order and suppressions', async () => {
    for (const [name, text] of Object.entries(PROJECT)) {
      await writeFile(`parity/${name}`, text);
    }
    await changeSetting('cveLens.osv.enabled', true);
    const { json, stderr } = await check();
    const inCommand = json().map((row) => [row.vendor_issue_id, row.affected_package, row.line, row.verdict]);
    assert.deepEqual(inCommand, [
      [IDS.exploited, 'widget', 4, 'exploited'],
      [IDS.rejected, 'gadget', 5, 'likely'],
      [IDS.likely, 'parity-only', 6, 'likely'],
      [IDS.withoutCve, 'widget', 4, 'unknown'],
      [IDS.unlikely, 'widget', 4, 'unlikely'],
    ]);
    assert.match(stderr, /2 suppressed/);

    await retry(async () => {
      const { rows, suppressed, coverage } = await listInEditor();
      assert.deepEqual(
        rows.map(({ untrusted, line, verdict }) => [
          untrusted.id,
          untrusted.package,
          line,
          /^\w+/.exec(verdict)[0].toLowerCase(),
        ]),
        inCommand,
      );
      assert.equal(suppressed, 2);
      assert.ok(stderr.includes(coverage), coverage);
    });
  });

  it('name the same unread files', async () => {
    await writeFile('unread/package-lock.json', packageLock());
    await writeFile('unread/shard.lock', '%{}');
    await writeFile('unread/cargo-audit.json', '{"vulnerabilities": {"found": true, "list": []}}');
    await changeSetting('cveLens.osv.enabled', true);
    const { status, stderr } = await check();
    assert.equal(status, 2);

    await retry(async () => {
      const problems = JSON.stringify((await listInEditor()).problems);
      for (const cause of [/does not read this Shards file/, /report from cargo audit/]) {
        assert.match(stderr, cause);
        assert.match(problems, cause);
      }
    });
  });
});
