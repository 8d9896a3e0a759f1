import assert from 'node:assert/strict';
import fc from 'fast-check';
import { kindOfFile } from '../../../src/ecosystems/dependencyFiles';
import { LensError } from '../../../src/base/errors';
import { dependencyFinder } from '../../../src/inventory/find';
import { loadReaders, readDependencies } from '../../../src/ecosystems/readers';
import { SAMPLES } from './samples';

const summary = (file, text) =>
  readDependencies(file, text).dependencies.map(({ line, name, version, source }) =>
    `${line} ${name} ${version ?? '?'} ${source}`.replace(' registry', ''),
  );

describe('dependency files', () => {
  before(() => loadReaders(Object.values(SAMPLES).map(({ file }) => file)));

  for (const [title, { file, text, expected }] of Object.entries(SAMPLES)) {
    describe(title, () => {
      it('gives each dependency with its line, however the file is saved', () => {
        assert.deepEqual(summary(file, text), expected);
        assert.deepEqual(summary(file, text.replaceAll('\n', '\r')), expected);
        assert.deepEqual(
          summary(`my café/${file.toUpperCase()}`, `${text}\n\n`.replaceAll('\n', '\r\n')),
          expected,
        );
        assert.deepEqual(summary(file, text.replaceAll('\n', ' \t\n')), expected);
      });

      it('puts spans on the name and on the requirement', () => {
        for (const { name, span, requirement } of readDependencies(file, text).dependencies) {
          const written = text.slice(span.start, span.end);
          const aliases = { '@acme/util': 'old', time: 'clock', stdlib: 'go' };
          assert.ok(
            [name.split(':').at(-1), aliases[name]].some((each) => written.includes(each)),
            `${name}: ${written}`,
          );
          assert.equal(requirement && text.slice(requirement.start, requirement.end), requirement?.value);
        }
      });

      it('gives a result or a named error after any damage', () => {
        const insert = fc.string({ unit: fc.constantFrom(...new Set(text)) });
        const property = fc.property(fc.nat(text.length), fc.nat(40), insert, (at, cut, inserted) => {
          const damaged = text.slice(0, at) + inserted + text.slice(at + cut);
          try {
            return readDependencies(file, damaged).dependencies.every(
              ({ span: { start, end }, line }) =>
                start >= 0 &&
                start <= end &&
                end <= damaged.length &&
                damaged.slice(0, start).split('\n').length === line,
            );
          } catch (error) {
            return error instanceof LensError;
          }
        });
        fc.assert(property, { seed: 7, numRuns: 200 });
      });

      it('names the cause for UTF-16 without a byte order mark', () => {
        assert.throws(() => readDependencies(file, Buffer.from(text, 'utf16le').toString()), /UTF-16/);
      });

      it('refuses a merge conflict and a web page', () => {
        for (const bad of [
          `<<<<<<< HEAD\n${text}\n=======\n>>>>>>> main\n`,
          '<html><body>Not found</body></html>',
        ]) {
          assert.throws(() => readDependencies(file, bad), { kind: 'bad-input' });
        }
      });
    });
  }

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
      dependencyFinder(readDependencies(SAMPLES[title].file, SAMPLES[title].text))(name, version).map(
        ({ line }) => line,
      );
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
