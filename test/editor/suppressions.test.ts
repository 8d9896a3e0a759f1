import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { formatDay } from '../../src/base/time';
import { ChangeApplier } from '../../src/editor/applyChanges';
import { tempFolder } from '../support/temp';
import { IDS } from '../support/feedServer';
import { gitRepository } from '../support/git';
import {
  changeSetting,
  cleanUp,
  hoverText,
  openFile,
  rangeOf,
  retry,
  workspaceUri,
  writeFile,
} from '../support/host';

const { Error: ERROR, Warning, Hint } = vscode.DiagnosticSeverity;

const marksOn = (uri) =>
  vscode.languages
    .getDiagnostics(uri)
    .filter(({ source }) => source === 'CVE Lens')
    .sort((a, b) => a.range.start.line - b.range.start.line);

const expectSeverities = (uri, ...severities) =>
  retry(() =>
    assert.deepEqual(
      marksOn(uri).map(({ severity }) => severity),
      severities,
    ),
  );

async function fixesAt(document, text) {
  const actions = await vscode.commands.executeCommand<vscode.CodeAction[]>(
    'vscode.executeCodeActionProvider',
    document.uri,
    rangeOf(document, text),
    'quickfix',
  );
  return actions.filter(({ command }) => command?.command === 'cveLens.changeSuppression');
}

async function applyFix(document, text, title) {
  const { command } = (await fixesAt(document, text)).find((action) => title.test(action.title));
  await vscode.commands.executeCommand(command.command, ...command.arguments);
}

describe('suppressions', () => {
  afterEach(cleanUp);

  it('follows the file that trivy.yaml names', async () => {
    const uri = await writeFile('accepted.txt', `${IDS.exploited}\n`);
    await writeFile('trivy.yaml', 'ignorefile: accepted.txt\n');
    await expectSeverities(uri, Warning);
    fs.writeFileSync(uri.fsPath, `${IDS.unlikely}\n`);
    await expectSeverities(uri, Hint);
  });

  it('warns in a file that is not open, follows its commits, and forgets it when it is deleted', async () => {
    const uri = await writeFile('dated/.trivyignore', `${IDS.aliasOfExploited}\n`);
    await expectSeverities(uri, Warning);
    // Each wait also shows that the editor watches the folder made before it.
    const repository = gitRepository(workspaceUri('dated').fsPath);
    fs.appendFileSync(uri.fsPath, `${IDS.unlikely}\n`);
    await expectSeverities(uri, Warning, Hint);
    assert.match(marksOn(uri)[0].message, /unknown date/);
    repository.commit('2018-05-10', {});
    await retry(() =>
      assert.equal(
        marksOn(uri)[0].message,
        'Ignored on 2018-05-10; known exploited since 2021-12-10 (CVE-2021-44228)',
      ),
    );
    fs.rmSync(uri.fsPath);
    await expectSeverities(uri);
  });

  it('tells then and now in the hover, with the reason as text, and follows the threshold', async () => {
    const document = await openFile(
      'hover/.trivyignore',
      `# See [x](command:a) <b>\n${IDS.likely} # reviewed:2023-07-01\n`,
    );
    await expectSeverities(document.uri, Warning);
    assert.deepEqual(marksOn(document.uri)[0].range, rangeOf(document, IDS.likely));
    const hover = await hoverText(document, IDS.likely);
    assert.match(hover, /Then:.*2023-07-01 · EPSS v3 2\.1%[^]*Now:.*Likely · EPSS v5 64%/);
    assert.doesNotMatch(hover, /\]\(command:a|<b>/);
    await changeSetting('cveLens.likelyThreshold', 0.9);
    await expectSeverities(document.uri, Hint);
  });

  it('marks one entry reviewed and removes another, in unsaved text, as steps to undo', async () => {
    const text = `# Both\r\n${IDS.exploited}\r\n${IDS.aliasOfExploited}\r\n`;
    const document = await openFile('fixes/.trivyignore', text);
    await expectSeverities(document.uri, Warning, Warning);
    await applyFix(document, IDS.exploited, /reviewed/);
    const reviewed = text.replace(IDS.exploited, `${IDS.exploited} # reviewed:${formatDay(Date.now())}`);
    assert.equal(document.getText(), reviewed);
    await expectSeverities(document.uri, Hint, Warning);
    await applyFix(document, IDS.aliasOfExploited, /Remove/);
    await expectSeverities(document.uri, Hint);
    await vscode.commands.executeCommand('undo');
    await retry(() => assert.equal(document.getText(), reviewed));
  });

  it('offers only the fixes that a format allows', async () => {
    const document = await openFile(
      'pnpm/package.json',
      JSON.stringify({ pnpm: { auditConfig: { ignoreCves: [IDS.exploited] } } }),
    );
    await expectSeverities(document.uri, Warning);
    assert.deepEqual(
      (await fixesAt(document, IDS.exploited)).map(({ title }) => title),
      [`Remove the entry for ${IDS.exploited}`],
    );
  });

  it('forgets an open file that the search never listed, once it is deleted', async () => {
    const statements = [{ vulnerability: IDS.exploited, status: 'not_affected' }];
    const text = JSON.stringify({ '@context': 'https://openvex.dev/ns', statements });
    const { uri } = await openFile('unlisted/accepted.json', text);
    await expectSeverities(uri, Warning);
    fs.rmSync(uri.fsPath);
    await writeFile('unlisted/.trivyignore', '');
    await expectSeverities(uri);
  });

  it('marks the line at which a file is broken, and still reviews the other root', async () => {
    const broken = await writeFile('broken/osv-scanner.toml', '[[IgnoredVulns]]\nid = CVE\n');
    const sound = await writeFile(
      'sound/.cargo/audit.toml',
      `[advisories]\nignore = ["${IDS.exploited}"]`,
      1,
    );
    await expectSeverities(broken, ERROR);
    assert.equal(marksOn(broken)[0].range.start.line, 1);
    await expectSeverities(sound, Warning);
  });
});

describe("the editor's changes to ignore files", () => {
  const OLD = `# ${'Long. '.repeat(2_000_000)}\n`;
  let applier, folder, file;
  beforeEach(() => {
    applier = new ChangeApplier();
    folder = tempFolder({ '.trivyignore': OLD });
    file = path.join(folder, '.trivyignore');
  });
  afterEach(() => applier.dispose());

  (process.platform === 'linux' ? it : it.skip)('keep the old files past a size limit', async () => {
    const limit = (bytes) => execFileSync('prlimit', [`--pid=${process.pid}`, `--fsize=${bytes}:`]);
    limit(10_000_000);
    try {
      await assert.rejects(
        applier.apply([
          { file: path.join(folder, '.grype.yaml'), before: null, after: 'ignore: []' },
          { file, before: OLD, after: OLD + IDS.likely },
        ]),
        /\.trivyignore: It could not be written \(EFBIG\)\. No file was changed/,
      );
    } finally {
      limit('unlimited');
    }
    assert.deepEqual(
      [fs.readFileSync(file, 'utf8') === OLD, fs.readdirSync(folder)],
      [true, ['.trivyignore']],
    );
  });

  it('never write into the old file, so a kill at any moment leaves it whole', async () => {
    const old = fs.openSync(file, 'r');
    try {
      await applier.apply([{ file, before: OLD, after: IDS.likely }]);
      assert.deepEqual(
        [fs.readFileSync(old, 'utf8') === OLD, fs.readFileSync(file, 'utf8')],
        [true, IDS.likely],
      );
    } finally {
      fs.closeSync(old);
    }
  });
});
