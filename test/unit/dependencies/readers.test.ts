import assert from 'node:assert/strict';
import { kindOfFile } from '../../../src/ecosystems/dependencyFiles';
import { FileGraph } from '../../../src/inventory/fileGraph';
import { loadReaders, readDependencies } from '../../../src/ecosystems/readers';
import { SAMPLES } from '../ecosystems/samples';

const summary = (file, text) =>
  readDependencies(file, text).dependencies.map(({ line, name, version, source }) =>
    `${line} ${name} ${version ?? '?'} ${source}`.replace(' registry', ''),
  );

describe('dependency files', () => {
  before(() => loadReaders(Object.values(SAMPLES).map(({ file }) => file)));

  it('never reads an empty lockfile or a lookalike as having no dependencies', () => {
    assert.throws(() => readDependencies('yarn.lock', '\n'), /empty/);
    assert.throws(() => readDependencies('uv.lock', 'version = 1'), /no \[\[package/);
    for (const file of ['package-lock.json', 'pnpm-lock.yaml', 'composer.lock', 'packages.lock.json']) {
      assert.throws(() => readDependencies(file, '{"name": "shop"}'), /It is not an? \w+ lockfile/);
    }
  });

  it('counts lines through a long TOML lockfile, which is parsed in parts', () => {
    const text = '[[package]]\nname = "a"\nversion = "1"\n'.repeat(6000);
    assert.equal(summary('uv.lock', text).at(-1), '17999 a 1');
    assert.throws(() => summary('uv.lock', `${text}oops`), /^LensError: Line 18001 /);
    assert.equal(summary('uv.lock', `markers = "${'a'.repeat(20_000)}"\n${text}`)[0], '3 a 1');
  });

  it('knows requirements files by their usual names', () => {
    const names = [
      'requirements.txt',
      'Requirements_test.TXT',
      'dev-requirements.txt',
      'a\\requirements\\base.txt',
    ];
    assert.deepEqual(new Set(names.map((name) => kindOfFile(name)?.format)), new Set(['requirements.txt']));
    assert.deepEqual(['notes.txt', 'constructor', 'my-package.json'].filter(kindOfFile), []);
  });

  it("finds a package by its ecosystem's rules", () => {
    const lines = (title, name, version) =>
      new FileGraph(readDependencies(SAMPLES[title].file, SAMPLES[title].text))
        .find(name, version)
        .map(({ line }) => line);
    assert.deepEqual(lines('requirements', 'web.kit', '2.0'), [2]);
    assert.deepEqual(lines('requirements', 'open', '1.5'), [7]);
    assert.deepEqual(lines('Go', 'example.org/web', '2.7.1'), [4]);
    assert.deepEqual(lines('NuGet', 'acme.json', '12.0.1.0'), [5]);
    assert.deepEqual(lines('Gradle', 'json', '2.9.1'), [2]);
    assert.deepEqual(lines('npm 3', 'qs', null), [5, 6]);
    assert.deepEqual(lines('npm 3', 'qs', '6.8.0'), []);
    assert.deepEqual(lines('npm 3', 'QS', '6.7.0'), []);
  });
});
