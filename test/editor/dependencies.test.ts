import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as vscode from 'vscode';
import { IDS, startFeedServer } from '../support/feedServer';
import {
  changeSetting,
  cleanUp,
  hoverText,
  lenses,
  openFile,
  rangeOf,
  retry,
  writeFile,
} from '../support/host';
import { npmLockfile, trivyReport } from '../support/scans';

const { Error, Warning, Information, Hint } = vscode.DiagnosticSeverity;

const MANIFEST = `{
  "dependencies": {
    "web": "^4.1.0",
    "dash": "~1.0.0",
    "calm": "2.0.0"
  }
}`;
const LOCKFILE = npmLockfile(MANIFEST, {
  web: ['4.1.0', 'qs'],
  qs: ['6.7.0'],
  dash: ['1.0.0'],
  calm: ['2.0.0'],
});
const FINDINGS = [
  [IDS.likely, 'qs', '6.7.0', '6.7.3'],
  [IDS.unlikely, 'dash', '1.0.0', '2.1.0'],
  [IDS.exploited, 'dash', '1.0.0', '1.0.5'],
  [IDS.exploitAvailable, 'calm', '2.0.0', ''],
];

const diagnostics = (uri) =>
  vscode.languages.getDiagnostics(uri).filter(({ source }) => source === 'CVE Lens');
const marks = ({ uri }) => diagnostics(uri).map(({ range, severity }) => [range.start.line, severity]);
const expectMarks = (document, expected) => retry(() => assert.deepEqual(marks(document), expected));
const titles = async (document) => (await lenses(document)).map(({ title }) => title.replace(/^\S+\s/, ''));
const lineOf = (document, text) => rangeOf(document, text).start.line;

async function fixesAt(document, text) {
  const actions = await vscode.commands.executeCommand(
    'vscode.executeCodeActionProvider',
    document.uri,
    rangeOf(document, text),
  );
  return actions.filter(({ title }) => /^(Upgrade|Refresh|Override|Install|No fix) /.test(title));
}

const take = ({ command }) => vscode.commands.executeCommand(command.command, ...command.arguments);
const onDisk = ({ uri }) => fs.readFileSync(uri.fsPath, 'utf8');

function insert(document, position, text) {
  const edit = new vscode.WorkspaceEdit();
  edit.insert(document.uri, position, text);
  return vscode.workspace.applyEdit(edit);
}

describe('dependency marks', () => {
  afterEach(cleanUp);

  async function openProject(folder, report = trivyReport('package-lock.json', 'npm', FINDINGS)) {
    const lockfile = await writeFile(`${folder}/package-lock.json`, LOCKFILE);
    const manifest = await openFile(`${folder}/package.json`, MANIFEST);
    await writeFile(`${folder}/trivy.json`, report);
    return { manifest, lockfile: await vscode.workspace.openTextDocument(lockfile) };
  }

  it("sit on the dependency's own line, though the report has no line numbers", async () => {
    const { manifest, lockfile } = await openProject('marks');
    await expectMarks(manifest, [
      [2, Warning],
      [3, Error],
      [4, Hint],
    ]);
    const lines = ['qs', 'dash', 'calm'].map((name) => lineOf(lockfile, `node_modules/${name}`));
    await expectMarks(lockfile, [
      [lines[0], Warning],
      [lines[1], Error],
      [lines[2], Hint],
    ]);
    assert.deepEqual(await titles(manifest), [
      '1 CVE in its dependencies (1 likely)',
      '2 CVEs · 1 exploited · fixed in 1.0.5, except 1',
      '1 CVE · 1 with an exploit · no fix known',
    ]);
    const hover = await hoverText(manifest, '~1.0.0');
    assert.match(hover, RegExp(`${IDS.exploited}.*showFinding.*cveLens.suppress.*${IDS.unlikely}`, 's'));
    assert.match(await hoverText(lockfile, 'node_modules/qs'), /web 4\.1\.0 → qs 6\.7\.0/);

    await changeSetting('cveLens.dependencies.problemsFrom', 'exploit-available');
    await expectMarks(manifest, [
      [2, Warning],
      [3, Error],
      [4, Information],
    ]);
    await changeSetting('cveLens.codeLens.enabled', false);
    assert.deepEqual(await titles(manifest), []);
  });

  it('follow edits, even while the text is broken, and offer a fix that keeps the operator', async () => {
    const { manifest } = await openProject('edits');
    await expectMarks(manifest, [
      [2, Warning],
      [3, Error],
      [4, Hint],
    ]);
    await insert(manifest, new vscode.Position(3, 0), '"half\n\n');
    await expectMarks(manifest, [
      [2, Warning],
      [5, Error],
      [6, Hint],
    ]);

    const [fix] = await fixesAt(manifest, 'dash');
    assert.equal(fix.title, 'Upgrade dash from 1.0.0 to 1.0.5: clears 1, 1 exploited');
    await take(fix);
    assert.equal(onDisk(manifest), MANIFEST);
    assert.equal(manifest.lineAt(5).text, '    "dash": "~1.0.5",');
    await vscode.window.activeTextEditor.edit((edit) => edit.delete(new vscode.Range(3, 0, 5, 0)));
    await expectMarks(manifest, [
      [2, Warning],
      [3, Hint],
      [4, Hint],
    ]);
    assert.match(await hoverText(manifest, 'dash'), /upgraded to 1\.0\.5.*scan again/s);
    const [install] = await fixesAt(manifest, 'dash');
    assert.equal(install.title, 'Install dash 1.0.5: clears 1, 1 exploited');
  });

  it("offer in a lockfile the manifest's fix, and leave the lockfile as it is", async () => {
    const { manifest, lockfile } = await openProject('locked');
    await retry(() => assert.ok(marks(manifest).length > 0 && marks(lockfile).length > 0));
    await vscode.window.showTextDocument(lockfile);
    assert.match(
      (await fixesAt(lockfile, 'node_modules/qs'))[0].title,
      /^Refresh qs from 6\.7\.0 to 6\.7\.3/,
    );
    assert.match((await fixesAt(manifest, 'web'))[0].title, /^Refresh qs /);
    assert.equal((await fixesAt(manifest, 'calm'))[0].title, 'No fix for calm 2.0.0: suppress...');

    const [fix] = await fixesAt(lockfile, 'node_modules/dash');
    assert.match(fix.title, /^Upgrade dash from 1\.0\.0 to 1\.0\.5/);
    await take(fix);
    assert.deepEqual([onDisk(manifest), onDisk(lockfile)], [MANIFEST.replace('~1.0.0', '~1.0.5'), LOCKFILE]);
    await retry(() =>
      assert.equal(vscode.window.activeTextEditor.document.lineAt(3).text, '    "dash": "~1.0.5",'),
    );
    assert.equal(lockfile.isDirty, false);
  });

  it('ignore the dummy line 1 of a SARIF report, and upgrade a Maven property', async () => {
    const pom = await openFile(
      'maven/pom.xml',
      `<project>\n<properties><v>2.9.1</v></properties>\n<dependencies><dependency><groupId>org.x</groupId>
<artifactId>json</artifactId>\n<version>\${v}</version></dependency></dependencies></project>`,
    );
    const result = {
      ruleId: IDS.likely,
      message: {
        text: `Package: org.x:json\nInstalled Version: 2.9.1\nVulnerability ${IDS.likely}\nFixed Version: 2.9.10`,
      },
      locations: [{ physicalLocation: { artifactLocation: { uri: 'pom.xml' }, region: { startLine: 1 } } }],
    };
    const runs = [{ tool: { driver: { name: 'Trivy' } }, results: [result] }];
    await writeFile('maven/scan.sarif', JSON.stringify({ version: '2.1.0', runs }));
    await expectMarks(pom, [[3, Warning]]);
    await take((await fixesAt(pom, 'json'))[0]);
    await retry(() => assert.equal(pom.lineAt(1).text, '<properties><v>2.9.10</v></properties>'));
  });

  it('say that a finding is suppressed, or its report stale', async () => {
    await writeFile('kept/.trivyignore', `${IDS.unlikely}\n`);
    const { manifest } = await openProject('kept');
    await retry(async () =>
      assert.equal((await titles(manifest))[1], '1 CVE · 1 exploited · fixed in 1.0.5 · 1 suppressed'),
    );
    assert.match(await hoverText(manifest, 'dash'), /Suppressed/);
    await writeFile('kept/trivy.json', '{"SchemaVersion": 2, "Results": [');
    await retry(async () => assert.match((await titles(manifest))[0], /stale report$/));
  });

  it('leave a dependency once its fix is installed, though an old npm audit names no version', async () => {
    const advisory = (name) => ({
      name,
      url: `https://example.org/advisories/${IDS.aliasOfExploited}`,
      range: '<3.0.0',
    });
    const entries = ['dash', 'calm'].map((name) => [name, { name, via: [advisory(name)] }]);
    const audit = JSON.stringify({ auditReportVersion: 2, vulnerabilities: Object.fromEntries(entries) });
    const { manifest } = await openProject('installed', audit);
    await expectMarks(manifest, [
      [3, Error],
      [4, Error],
    ]);
    await writeFile(
      'installed/package-lock.json',
      LOCKFILE.replace('"version": "1.0.0"', '"version": "3.0.0"'),
    );
    await expectMarks(manifest, [[4, Error]]);
  });

  it('come from OSV once it is on, and say what was not checked', async () => {
    const feeds = await startFeedServer();
    try {
      feeds.data.matches['PyPI|web-kit|1.0'] = [IDS.aliasOfExploited];
      await changeSetting('cveLens.feedMirror', feeds.url);
      const document = await openFile('osv/requirements.txt', 'open>=1\nWeb_Kit==1.0\n');
      await changeSetting('cveLens.osv.enabled', true);
      await expectMarks(document, [
        [0, Hint],
        [1, Error],
      ]);
      assert.match(
        (await titles(document)).join('\n'),
        /^Resolve with (pip|uv)\n1 dependency has no exact version/,
      );
      assert.match(await hoverText(document, 'open'), /Not checked with OSV/);

      await writeFile('osv/requirements.txt', 'Web_Kit==2.0\n');
      await expectMarks(document, []);
    } finally {
      await cleanUp();
      await feeds.close();
    }
  });

  it('follow typing in a lockfile too large to copy, and name the limit on marks', async () => {
    const names = Array.from({ length: 1001 }, (_, at) => `p${at}`);
    const text = npmLockfile('{}', Object.fromEntries(names.map((name) => [name, ['1.0.0']])));
    const document = await openFile(
      'large/package-lock.json',
      text.replace('{', `{"padding": "${'x'.repeat(1e6)}",`),
    );
    const report = (id) =>
      trivyReport(
        'package-lock.json',
        'npm',
        names.map((name) => [name === 'p1000' ? id : IDS.unlikely, name, '1.0.0', '']),
      );
    const loud = () => marks(document).filter(([, severity]) => severity !== Hint);
    await writeFile('large/trivy.json', report(IDS.likely));
    await retry(() => assert.deepEqual(loud(), [[lineOf(document, 'node_modules/p1000'), Warning]]));
    assert.match((await titles(document))[0], /^Only the 1,000 worst packages/);

    // The worker reads the file as it is on disk, without these lines.
    await insert(document, new vscode.Position(1, 0), '\n\n\n');
    await writeFile('large/trivy.json', report(IDS.exploited));
    await retry(() => assert.deepEqual(loud(), [[lineOf(document, 'node_modules/p1000'), Error]]));
  });
});
