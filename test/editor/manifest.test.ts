import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { activateExtension } from '../support/host';
import { ROOT } from '../support/temp';

const read = (...parts) => fs.readFileSync(path.join(ROOT, ...parts), 'utf8');
const captured = (text, pattern) => [...new Set([...text.matchAll(pattern)].map((match) => match[1]))].sort();

describe('the manifest', () => {
  const { contributes } = JSON.parse(read('package.json'));
  const declared = contributes.commands.map(({ command }) => command);
  const settings = contributes.configuration.properties;
  const source = fs
    .readdirSync(path.join(ROOT, 'src', 'editor'), { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => read('src', 'editor', file))
    .join('\n');

  before(activateExtension);

  it('names only commands that the running extension has', async () => {
    const registered = await vscode.commands.getCommands(true);
    const linked = captured(JSON.stringify(contributes), /command:(cveLens[\w.]+)/g);
    const inMenus = Object.values(contributes.menus).flatMap((items) =>
      items.flatMap(({ command }) => command ?? []),
    );
    assert.deepEqual(
      [...declared, ...linked, ...inMenus].filter(
        (id) => id.startsWith('cveLens') && !registered.includes(id),
      ),
      [],
    );
    assert.deepEqual(
      inMenus.filter((id) => !declared.includes(id)),
      [],
    );
  });

  it('gives each command a title and the category', () => {
    assert.deepEqual(
      contributes.commands.filter(({ title, category }) => !/^[A-Z]/.test(title) || category !== 'CVE Lens'),
      [],
    );
  });

  it('declares exactly the settings that the code reads, each described here and in the manual', () => {
    const used = captured(source, /\bsetting\(\s*'([\w.]+)'/g).map((key) => `cveLens.${key}`);
    assert.deepEqual(
      used.filter((key) => !(key in settings)),
      [],
    );
    for (const [key, { description, markdownDescription }] of Object.entries(settings)) {
      assert.match(source, new RegExp(`[.']${key.split('.').at(-1)}'`), `${key} is never read`);
      assert.match(description ?? markdownDescription, /^[A-Z].*\.$/s, key);
      assert.ok(read('docs', 'reference.md').includes(`\`${key}\``), key);
    }
  });

  it('lets no workspace say where requests go', () => {
    for (const key of [
      'service.url',
      'service.tokenUrl',
      'service.scope',
      'feedMirror',
      'offline',
      'osv.enabled',
    ]) {
      assert.equal(settings[`cveLens.${key}`].scope, 'application', key);
    }
  });

  it('has only views, and conditions on context keys, that the code knows', () => {
    const conditions = captured(JSON.stringify(contributes), /"(?:when|enablement)":"([^"]*)"/g).join(' ');
    const names = [
      ...captured(conditions, /(?<![.\w])(cveLens\.[\w.]+)/g),
      ...contributes.views.cveLens.map(({ id }) => id),
    ];
    assert.deepEqual(
      names.filter((name) => !source.includes(`'${name}'`)),
      [],
    );
  });

  it('has a walkthrough of five steps, with their pages', () => {
    const pages = contributes.walkthroughs[0].steps.map(({ media }) => read(media.markdown));
    assert.equal(pages.filter((page) => page.startsWith('# ')).length, 5);
  });
});
