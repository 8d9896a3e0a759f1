import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { runCli } from '../support/cli';
import { npmRegistry } from '../support/registries/npm';
import { pypiRegistry } from '../support/registries/pypi';
import { tempFolder } from '../support/temp';

describe('the private names of a project that its own tool has locked @slow', function () {
  this.timeout(180_000);
  let mirror, own;
  afterEach(() => Promise.all([mirror.close(), own.close()]));

  async function listPrivate(cwd: string) {
    const { json } = await runCli(['packages', '--json'], { cwd, env: mirror.env });
    assert.ok(json().some(({ unchecked }) => unchecked === null));
    return json().flatMap(({ name, unchecked }) => (unchecked === 'private' ? name : []));
  }

  for (const [tool, settings, recordsUrls] of [
    ['npm', '.npmrc', true],
    ['pnpm', '.npmrc', false],
    ['yarn 1', '.npmrc', true],
    ['yarn 4', '.yarnrc.yml', false],
  ] as const) {
    it(`are the scope that ${tool} took from another registry`, async () => {
      [mirror, own] = await Promise.all([
        npmRegistry({ 'ms@1.0.0': {}, '@types/ms@1.0.0': {} }, tool),
        npmRegistry({ '@acme/ui@1.0.0': {} }),
      ]);
      const cwd = tempFolder({
        'package.json': '{"dependencies": {"@acme/ui": "1.0.0", "@types/ms": "1.0.0", "ms": "1.0.0"}}',
        [settings]:
          settings === '.npmrc'
            ? `@acme:registry=${own.url}/\n`
            : `npmScopes:\n  acme:\n    npmRegistryServer: ${own.url}\n`,
      });
      await mirror.run(cwd, tool.split(' ')[0], 'install');
      assert.deepEqual(await listPrivate(cwd), ['@acme/ui']);
      fs.rmSync(path.join(cwd, settings));
      assert.deepEqual(await listPrivate(cwd), recordsUrls ? ['@acme/ui'] : []);
    });
  }

  for (const [tool, settings] of Object.entries({
    uv: () =>
      `[tool.uv.sources]\ncore = { index = "acme" }\n[[tool.uv.index]]\nname = "acme"\nurl = "${own.url}/simple"\nexplicit = true\n`,
    poetry: () =>
      `[tool.poetry.dependencies]\ncore = { source = "acme" }\n[[tool.poetry.source]]\nname = "mirror"\nurl = "${mirror.url}/simple"\n` +
      `[[tool.poetry.source]]\nname = "acme"\nurl = "${own.url}/simple"\npriority = "explicit"\n`,
  })) {
    it(`are what ${tool} took from an explicit index`, async () => {
      [mirror, own] = await Promise.all([
        pypiRegistry({ 'click@1.0.0': {} }, tool),
        pypiRegistry({ 'core@1.0.0': {} }, tool),
      ]);
      const cwd = tempFolder({
        'pyproject.toml': `[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["core", "click"]\n${settings()}`,
      });
      await mirror.run(cwd, tool, 'lock');
      assert.deepEqual(await listPrivate(cwd), ['core']);
    });
  }
});
