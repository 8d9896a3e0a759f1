import assert from 'node:assert/strict';
import path from 'node:path';
import fc from 'fast-check';
import { LensError } from '../../../src/base/errors';
import { ECOSYSTEMS } from '../../../src/ecosystems';
import { packageNameKey } from '../../../src/ecosystems/names';
import { packageOfPurl, packageUrl } from '../../../src/ecosystems/purl';
import { loadReaders, readDependencies } from '../../../src/ecosystems/readers';
import { lowestAllowedVersion, upgradeRequirement } from '../../../src/ecosystems/requirements';
import { compareVersions, isComparable, versionKey } from '../../../src/ecosystems/versions';
import { InventoryReader } from '../../../src/inventory/inventory';
import { decodeHash } from '../../../src/model/graph';
import { tempFolder } from '../../support/temp';
import { FOLDERS } from './samples';
import type { LockedProject, Sample } from './sampleTypes';
import { SBOM_SAMPLES } from './sbom/samples';

// What holds for every ecosystem. A new one adds only `<folder>/samples.ts`.

const summary = (file, text) =>
  readDependencies(file, text).dependencies.map(({ line, name, version, source }) =>
    `${line} ${name} ${version ?? '?'} ${source}`.replace(' registry', ''),
  );

function describeFiles(files: Record<string, Sample>) {
  for (const [title, { file, text, expected }] of Object.entries(files)) {
    describe(title, () => {
      before(() => loadReaders([file]));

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
        for (const { name, alias, span, requirement } of readDependencies(file, text).dependencies) {
          const written = text.slice(span.start, span.end);
          // Go's standard library is on the line of the Go version.
          const spellings = [name.split(':').at(-1), alias, name === 'stdlib' && 'go'].filter(Boolean);
          assert.ok(
            spellings.some((each) => written.includes(each)),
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
}

function describeProject(title: string, sample: LockedProject) {
  const { files, lockfile, undetectable, hasEdges = true, hasHashes = true } = sample;
  const whole = files[lockfile];
  let root: string;
  const read = (text: string) =>
    new InventoryReader([root], { texts: new Map([[path.join(root, lockfile), text]]) }).read(
      Object.keys(files).map((name) => path.join(root, name)),
    );
  const shortName = ({ name }) => name.split(/[/:]/).at(-1);
  const versionsIn = ({ packages }) =>
    packages
      .map((each) => `${shortName(each)} ${each.version?.replace(/^v/, '')}`)
      .sort()
      .join();
  const ALL = 'base 1.0.12,web 1.0.12,zip 1.0.12';

  describe(`a project of ${title}`, () => {
    before(() => (root = tempFolder(files)));

    it('is one complete project, with its graph', async () => {
      const [project, ...others] = (await read(whole)).projects;
      assert.deepEqual([project.completeness, project.problems, others], ['complete', [], []]);
      assert.equal(versionsIn(project), ALL);
      const { graph } = project;
      const [web, zip] = ['web', 'zip'].map((name) => graph.nodes.find((node) => shortName(node) === name));
      const [{ to, declaration, member }, ...more] = graph.directEdges;
      assert.deepEqual([to, member, more], [web, root, []]);
      const { start, end } = declaration.span;
      assert.match(files[path.relative(root, declaration.file)].slice(start, end), /web/);
      assert.deepEqual(graph.pathsTo(zip), hasEdges ? [[web, zip]] : []);
      assert.deepEqual(
        graph.edgesFrom(web).map((edge) => shortName(edge.to)),
        hasEdges ? ['base', 'zip'] : [],
      );
      assert.equal(
        /^(?:[\da-f]{40}|[\da-f]{64}|[\da-f]{128})$/.test(decodeHash(web.hashes?.[0] ?? '')?.hex),
        hasHashes,
      );
    });

    it('gives all its packages or is not complete, when its lockfile is cut off', async () => {
      const lineEnds = [...whole.matchAll(/\n/g)].map(({ index }) => [index + 1]);
      const property = fc.asyncProperty(fc.nat(whole.length - 1), async (length) => {
        const text = whole.slice(0, length);
        const inventory = await read(text);
        const isComplete = inventory.projects.every(({ completeness }) => completeness === 'complete');
        assert.ok(!isComplete || versionsIn(inventory) === ALL || undetectable?.test(text), text);
      });
      await fc.assert(property, { seed: 7, numRuns: 300, examples: lineEnds as [number][] });
    });
  });
}

describe('the list of ecosystems', () => {
  it('has every folder', () => {
    assert.deepEqual(new Set(ECOSYSTEMS), new Set(FOLDERS.map(({ ecosystem }) => ecosystem)));
  });

  it('gives each format to one ecosystem', () => {
    const formats = ECOSYSTEMS.flatMap((ecosystem) => Object.keys(ecosystem.formats));
    assert.deepEqual(formats, [...new Set(formats)]);
  });
});

describe('SBOMs', () => describeFiles(SBOM_SAMPLES));

for (const { ecosystem, samples } of FOLDERS) {
  const { name } = ecosystem;
  describe(`the ecosystem ${name}`, () => {
    it('has a reader for each format', async () => {
      assert.deepEqual(Object.keys(await ecosystem.readers()).sort(), Object.keys(ecosystem.formats).sort());
    });

    it('orders versions', () => {
      for (const [at, version] of samples.versions.entries()) {
        assert.ok(isComparable(name, version), version);
        for (const [otherAt, other] of samples.versions.entries()) {
          assert.equal(compareVersions(name, version, other), Math.sign(at - otherAt), `${version} ${other}`);
          assert.equal(versionKey(name, version) === versionKey(name, other), at === otherAt);
        }
      }
      assert.equal(isComparable(name, '>=1.0'), false);
    });

    it('knows which spellings are one name, and what is no name', () => {
      const { same, different, invalid } = samples.names;
      const { form, example } = ecosystem.names;
      const isOneName = ([a, b]) => packageNameKey(name, a) === packageNameKey(name, b);
      assert.deepEqual([...same, ...different].filter(isOneName), same);
      const valid = [example, ...same.flat(), ...different.flat()];
      assert.deepEqual(
        [...valid, ...invalid, '', 'a b'].filter((each) => form.test(each)),
        valid,
      );
    });

    it('writes a package URL, and reads it back', () => {
      const [packageName, version, purl] = samples.packageUrl;
      const wanted = { ecosystem: name, name: packageName, version };
      assert.equal(packageUrl(wanted), purl);
      assert.deepEqual(packageOfPurl(purl), { ...wanted, purl });
    });

    it('edits a requirement so that only that version changes', async () => {
      const TO = '99.1.2';
      let edits = 0;
      for (const { file, text } of Object.values(samples.files)) {
        await loadReaders([file]);
        const { role, dependencies } = readDependencies(file, text);
        for (const { requirement } of role === 'manifest' ? dependencies : []) {
          const upgraded = requirement && upgradeRequirement(name, requirement.value, TO);
          if (upgraded) {
            const edited = text.slice(0, requirement.start) + upgraded + text.slice(requirement.end);
            const expected = dependencies.map((each) => [
              each.name,
              each.requirement?.start === requirement.start ? upgraded : each.requirement?.value,
            ]);
            assert.deepEqual(
              readDependencies(file, edited).dependencies.map((each) => [each.name, each.requirement?.value]),
              expected,
            );
            assert.equal(compareVersions(name, lowestAllowedVersion(name, upgraded), TO), 0, upgraded);
            edits++;
          }
        }
      }
      assert.notEqual(edits, 0);
    });

    describeFiles(samples.files);
    Object.entries(samples.projects).forEach(([title, project]) => describeProject(title, project));
  });
}
