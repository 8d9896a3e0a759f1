import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as vscode from 'vscode';
import { deleteAdvisories } from '../../src/advisories/sync/sync';
import { dataFolder } from '../../src/platform/storage/dataFolder';
import { advisoryFolder, osvRecord } from '../support/advisories';
import { IDS } from '../support/feedServer';
import {
  activateExtension,
  cleanUp,
  hoverText,
  rangeOf,
  retry,
  workspaceUri,
  writeFile,
} from '../support/host';

const NAMES = {
  Maven: 'org.x:kit',
  NuGet: 'kit',
  PyPI: 'kit',
  npm: 'kit',
  RubyGems: 'kit',
  Packagist: 'x/kit',
  'GitHub Actions': 'x/kit',
};

const json = (value) => JSON.stringify(value, null, 2);

/** In each, the first "kit" is the place of the mark. A quick fix changes the first "2.9.1". */
const MANIFESTS = {
  'kotlin/build.gradle.kts': 'val v = "2.9.1"\ndependencies {\n  api("org.x:kit:$v")\n}',
  'catalog/libs.versions.toml':
    '[versions]\nv = "2.9.1"\n[libraries]\nkit = { module = "org.x:kit", version.ref = "v" }',
  'project/App.csproj':
    '<Project>\n<ItemGroup><PackageReference Include="kit" Version="[2.9.1,3.0)" /></ItemGroup></Project>',
  'central/Directory.Packages.props':
    '<Project>\n<ItemGroup><PackageVersion Include="kit" Version="2.9.1" /></ItemGroup></Project>',
  'nuget/packages.config': '<packages>\n<package id="kit" version="2.9.1" /></packages>',
  'pipenv/Pipfile': '[packages]\nkit = "==2.9.1"',
  'pip/pins.in': '# Included\nkit==2.9.1',
  'pnpm/pnpm-workspace.yaml': 'catalog:\n  kit: 2.9.1',
  'ruby/Gemfile': "# Gems\ngem 'kit', '~> 2.9.1'",
  'php/composer.json': json({ require: { 'x/kit': '^2.9.1' } }),
  'ci/.github/workflows/ci.yml': 'jobs:\n  a:\n    steps:\n      - uses: x/kit@v2.9.1',
};
const LOCKFILES = {
  'gradle/gradle/verification-metadata.xml':
    '<verification-metadata><components>\n<component group="org.x" name="kit" version="2.9.1"/></components></verification-metadata>',
  'gradle/buildscript-gradle.lockfile': '# Locked\norg.x:kit:2.9.1=classpath',
  'restored/obj/project.assets.json': json({ targets: { net8: { 'kit/2.9.1': {} } } }),
  'pipenv/Pipfile.lock': json({ default: { kit: { version: '==2.9.1' } } }),
  'pdm/pdm.lock': '[[package]]\nname = "kit"\nversion = "2.9.1"',
  'pylock/pylock.toml': '[[packages]]\nname = "kit"\nversion = "2.9.1"',
  'bun/bun.lock': json({ lockfileVersion: 1, packages: { kit: ['kit@2.9.1'] } }),
  'sbom/bom.json': json({ bomFormat: 'CycloneDX', components: [{ purl: 'pkg:npm/kit@2.9.1' }] }),
};
const OTHERS = {
  'pip/requirements.txt': '-r pins.in',
  'pnpm/package.json': json({ dependencies: { kit: 'catalog:' } }),
  'pnpm/pnpm-lock.yaml':
    "lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n      kit: {specifier: 'catalog:', version: 2.9.1}\npackages:\n  kit@2.9.1: {}",
  'ruby/Gemfile.lock': 'GEM\n  specs:\n    kit (2.9.1)',
  'php/composer.lock': json({ packages: [{ name: 'x/kit', version: '2.9.1' }] }),
};

describe('each format of dependency file, saved with a BOM and CRLF', () => {
  before(async () => {
    await activateExtension();
    for (const [name, text] of Object.entries({ ...MANIFESTS, ...LOCKFILES, ...OTHERS })) {
      await writeFile(`formats/${name}`, `\ufeff${text.replaceAll('\n', '\r\n')}`);
    }
    const records = Object.entries(NAMES).map(([ecosystem, name], at) => [
      ecosystem,
      [
        osvRecord(`GO-2024-900${at}`, ecosystem, name, 'introduced 0, fixed 2.9.10', {
          aliases: [IDS.likely],
        }),
      ],
    ]);
    const folder = vscode.Uri.file(advisoryFolder(Object.fromEntries(records)));
    await vscode.commands.executeCommand('cveLens.importAdvisories', folder);
  });
  after(async () => {
    await deleteAdvisories(dataFolder());
    await cleanUp();
  });

  for (const name of Object.keys({ ...MANIFESTS, ...LOCKFILES })) {
    it(`has a mark and a hover${name in MANIFESTS ? ', with a quick fix' : ''}: ${name}`, async () => {
      const document = await vscode.workspace.openTextDocument(workspaceUri(`formats/${name}`));
      const range = rangeOf(document, 'kit');
      await retry(async () => {
        assert.ok(vscode.languages.getDiagnostics(document.uri).some((mark) => mark.range.contains(range)));
        assert.match((await hoverText(document, 'kit')).replaceAll('\\', ''), new RegExp(IDS.likely));
      });
      if (name in MANIFESTS) {
        const actions = await vscode.commands.executeCommand(
          'vscode.executeCodeActionProvider',
          document.uri,
          range,
          'quickfix',
          10,
        );
        const { command } = actions.find(({ title }) => title.includes('2.9.10'));
        const before = fs.readFileSync(document.uri.fsPath, 'utf8');
        await vscode.commands.executeCommand(command.command, ...command.arguments);
        assert.equal(fs.readFileSync(document.uri.fsPath, 'utf8'), before.replace('2.9.1', '2.9.10'));
      }
    });
  }
});
