import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { type Decision, JUSTIFICATIONS } from '../../../src/model/decisions';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { describeProblem } from '../../../src/model/problems';
import { DAY, formatDay } from '../../../src/base/time';
import { findDestinations } from '../../../src/suppressions/destinations';
import { EntryMatcher } from '../../../src/suppressions/entryMatcher';
import { findIgnoreFiles } from '../../../src/suppressions/forPaths';
import { reviewPaths } from '../../../src/suppressions/paths';
import { planRemoval, planSuppression } from '../../../src/suppressions/plan';
import { writeChanges } from '../../../src/workspace/writeFiles';
import { runCli } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { grypeReport, packageLock, trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';
import { A, B, GHSA, vex, xml } from './samples';
import { fromWireFinding } from '../../../src/wire/finding';

const ACCEPTED: Decision = {
  resolution: { kind: 'risk-accepted' },
  reason: 'Unused',
  expires: '2999-01-01',
  scope: 'package',
};
const NOT_AFFECTED: Decision = {
  ...ACCEPTED,
  resolution: { kind: 'not-affected', justification: 'vulnerable_code_not_present' },
  expires: null,
  author: 'Security team',
};

/** The rules of OpenVEX 0.2.0. */
function assertValidVex({ statements, ...document }) {
  const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/;
  const { '@context': context, '@id': id, author, timestamp, last_updated, version, ...unknown } = document;
  assert.deepEqual([context, unknown], ['https://openvex.dev/ns/v0.2.0', {}]);
  assert.ok(URL.canParse(id) && author && Number.isInteger(version) && version >= 1 && statements.length > 0);
  [timestamp, last_updated].forEach((time) => assert.match(time, TIME));
  for (const { vulnerability, products, status, timestamp: time, ...rest } of statements) {
    assert.match(time, TIME);
    assert.ok(
      vulnerability.name && products.length > 0 && products.every((each) => URL.canParse(each['@id'])),
    );
    const members = { not_affected: ['justification', 'impact_statement'], affected: ['action_statement'] };
    assert.deepEqual(Object.keys(rest), members[status] ?? []);
    assert.ok(status !== 'not_affected' || JUSTIFICATIONS.includes(rest.justification));
  }
}

describe('suppressing findings', () => {
  let engine;
  before(() => (engine = testEngine({ offline: true })));
  after(() => engine.close());

  function projectOf(files = {}) {
    const root = tempFolder(files);
    const name = (file) => path.relative(root, file).replaceAll(path.sep, '/');
    const matcher = async () =>
      new EntryMatcher((await reviewPaths(engine, [root], DEFAULT_SCORING)).entries, [root]);
    return {
      root,
      matcher,
      read: (file) => fs.readFileSync(path.join(root, file), 'utf8'),
      /** @param scanners The id that each one reported. */
      finding: (
        scanners: Record<string, string>,
        { pkg = 'left', target = 'app/package-lock.json' } = {},
      ) => ({
        ...fromWireFinding({ finding_id: pkg, vendor_issue_id: A, affected_package: pkg }),
        matches: Object.entries(scanners).map(([scanner, id]) => ({
          ...{ scanner, id, target, name: pkg, purl: null },
          report: path.join(root, 'report.json'),
        })),
        ...{
          usage: {},
          aliases: [GHSA],
          ecosystem: 'npm',
          version: '1.0.0',
          fixedVersions: [],
          suppressed: 'Ignored',
        },
        file: path.join(root, target),
        reports: [],
      }),
      async suppress(findings, decision = ACCEPTED) {
        const selection = { findings, roots: [root], ignoreFiles: await findIgnoreFiles([root], {}) };
        const found = await findDestinations(selection, decision.resolution.kind);
        const { changes, entries, notes } = await planSuppression(found, decision);
        await writeChanges(changes, name);
        return {
          written: entries.map(({ file, id }) => `${name(file)} ${id}`),
          notes: notes.map((note) => `${name(note.file ?? root)}: ${describeProblem(note)}`).join('\n'),
        };
      },
      unmatched: async (finding) =>
        (await matcher()).unmatched([finding]).map(({ problem }) => describeProblem(problem)),
    };
  }

  const EVERY_SCANNER = { trivy: GHSA, grype: 'GO-2020-0001', 'dependency-check': GHSA, osv: GHSA };

  it("writes each scanner's own id to the file that it reads, and removes them all again", async () => {
    const project = projectOf({ 'other/.trivyignore': '' });
    const finding = { ...project.finding(EVERY_SCANNER), aliases: [GHSA, 'GO-2020-0001'] };
    const { written, notes } = await project.suppress([finding]);
    assert.deepEqual(written, [
      `.trivyignore ${GHSA}`,
      '.grype.yaml GO-2020-0001',
      `dependency-check-suppressions.xml ${GHSA}`,
      `app/osv-scanner.toml ${GHSA}`,
    ]);
    assert.deepEqual(notes.match(/--\w+ [^"]+/g), ['--suppression dependency-check-suppressions.xml']);
    assert.deepEqual(notes.match(/^\S+(?=: .*no scope)/gm), ['.trivyignore', 'app/osv-scanner.toml']);
    assert.deepEqual(notes.match(/^\S+(?=: .*no expiry)/gm), ['.grype.yaml']);
    assert.deepEqual(await project.unmatched(finding), []);

    const entries = (await project.matcher()).entriesFor(finding).map(({ entry }) => entry);
    assert.equal(entries.length, 4);
    await writeChanges(await planRemoval({ entries }), String);
    assert.equal((await project.matcher()).entriesFor(finding).length, 0);
  });

  it('neither uses nor writes a project-wide file in a folder that git ignores', async () => {
    const project = projectOf({ '.git/HEAD': '', 'target/suppressions.xml': xml('') });
    const finding = project.finding({ 'dependency-check': GHSA });
    assert.deepEqual((await project.suppress([finding])).written, [`target/suppressions.xml ${GHSA}`]);
    fs.writeFileSync(path.join(project.root, '.gitignore'), 'target/');
    assert.deepEqual((await project.matcher()).entriesFor(finding), []);
    assert.deepEqual((await project.suppress([finding])).written, [
      `dependency-check-suppressions.xml ${GHSA}`,
    ]);
  });

  it('writes beside a .NET project, not into its obj folder', async () => {
    const project = projectOf();
    const finding = project.finding({ osv: GHSA }, { target: 'app/obj/project.assets.json' });
    assert.deepEqual((await project.suppress([finding])).written, [`app/osv-scanner.toml ${GHSA}`]);
    assert.equal((await project.matcher()).entriesFor(finding).length, 1);
  });

  it('refuses to create a file where a folder or a broken link is', async () => {
    const project = projectOf({ '.trivyignore/kept': '' });
    fs.symlinkSync('gone', path.join(project.root, '.grype.yaml'));
    for (const scanner of ['trivy', 'grype']) {
      await assert.rejects(project.suppress([project.finding({ [scanner]: A })]), /a folder, a broken link/);
    }
  });

  it('follows a link out of the project only to a shared ignore file', async () => {
    const outside = tempFolder({ profile: '', '.trivyignore': '' });
    const suppressThrough = (name: string) => {
      const project = projectOf();
      fs.symlinkSync(path.join(outside, name), path.join(project.root, '.trivyignore'));
      return project.suppress([project.finding({ trivy: A })]);
    };
    await assert.rejects(suppressThrough('profile'), /outside the project/);
    assert.deepEqual((await suppressThrough('.trivyignore')).written, [`.trivyignore ${A}`]);
  });

  it("uses each scanner's spelling of a package, and covers other packages only when asked", async () => {
    const project = projectOf();
    const [scoped, plus] = [
      project.finding({ 'dependency-check': GHSA }, { pkg: '@scope/name' }),
      project.finding({ grype: A }, { pkg: 'libstdc++6' }),
    ];
    const other = project.finding({ grype: A });
    await project.suppress([scoped, plus]);
    assert.match(project.read('dependency-check-suppressions.xml'), /\^pkg:npm\/%40scope%2Fname@\.\*\$/);
    assert.match(project.read('.grype.yaml'), /libstdc\\{1,2}\+\\{1,2}\+6/);
    const covered = async () => {
      const matcher = await project.matcher();
      return [scoped, plus, other].map((each) => matcher.entriesFor(each).length > 0);
    };
    assert.deepEqual(await covered(), [true, true, false]);
    assert.deepEqual([await project.unmatched(scoped), await project.unmatched(plus)], [[], []]);
    await project.suppress([plus], { ...ACCEPTED, scope: 'all' });
    assert.deepEqual(await covered(), [true, true, true]);
  });

  it("follows Trivy's configuration, and names the flag for a file that it doesn't read by itself", async () => {
    const suppress = (files) => {
      const project = projectOf(files);
      return project.suppress([project.finding({ trivy: A })]);
    };
    const yaml = { '.trivyignore.yaml': '' };
    assert.match((await suppress(yaml)).notes, /only with "--ignorefile \.trivyignore\.yaml"/);
    assert.deepEqual(await suppress({ ...yaml, 'trivy.yaml': 'ignorefile: .trivyignore.yaml' }), {
      written: [`.trivyignore.yaml ${A}`],
      notes: '',
    });
    assert.deepEqual((await suppress({ 'app/.trivyignore': '' })).written, [`.trivyignore ${A}`]);
  });

  it('reads and writes the file that trivy.yaml names, whatever it is called', async () => {
    for (const file of ['policy/accepted.txt', 'policy/accepted.yml', 'policy/.trivyignore']) {
      const project = projectOf({ 'trivy.yaml': `ignorefile: "./${file}" # Reviewed`, '.trivyignore': A });
      const finding = project.finding({ trivy: A });
      assert.match((await project.unmatched(finding)).join(), /is configured to read/);
      const { written, notes } = await project.suppress([finding]);
      assert.deepEqual([written, notes.includes('--ignorefile')], [[`${file} ${A}`], false]);
      assert.equal(project.read(file).includes('vulnerabilities:'), file.endsWith('.yml'));
      assert.equal((await project.matcher()).entriesFor(finding).length, 2);
      assert.deepEqual(await project.unmatched(finding), []);
    }
  });

  it("says that Trivy can't read a file in UTF-16", async () => {
    const project = projectOf({ '.trivyignore': Buffer.from(`\ufeff${B}\r\n`, 'utf16le') });
    const finding = project.finding({ trivy: A });
    assert.match((await project.suppress([finding])).notes, /Save it as UTF-8/);
    assert.match((await project.unmatched(finding)).join(), /Save it as UTF-8/);
  });

  it('does not follow trivy.yaml out of the project', async () => {
    const project = projectOf({ 'trivy.yaml': `ignorefile: ${path.join(tempFolder(), 'profile')}` });
    assert.deepEqual((await project.suppress([project.finding({ trivy: A })])).written, [
      `.trivyignore ${A}`,
    ]);
  });

  it('suppresses a finding under the bulletin that its scanner reported, and says so', async () => {
    const project = projectOf();
    const finding = project.finding({ grype: 'ELSA-2030-1' });
    assert.match((await project.suppress([finding])).notes, /the bulletin ELSA-2030-1/);
    assert.equal((await project.matcher()).entriesFor(finding).length, 1);
  });

  it("counts an entry that its scanner won't apply, and says why until a matching one is added", async () => {
    const rule = `<suppress><packageUrl>pkg:npm/@a/b@1.0.0</packageUrl><cve>${A}</cve></suppress>`;
    for (const [file, text, scanners, pkg, words] of [
      [
        '.trivyignore',
        A,
        { trivy: GHSA },
        'left',
        `Trivy reports this as ${GHSA}, so it won't apply this line.`,
      ],
      ['.trivyignore', `\ufeff${A}`, { trivy: A }, 'left', 'byte order mark'],
      ['.trivyignore', `${A} exp:2999-1-1`, { trivy: A }, 'left', 'exp:YYYY-MM-DD'],
      ['.trivyignore', `${A}#Unused`, { trivy: A }, 'left', '# reason'],
      ['app/.trivyignore', A, { trivy: A }, 'left', 'from its working folder'],
      ['.grype.yaml', `ignore: [{vulnerability: ${A}}]`, { grype: GHSA }, 'left', `as ${GHSA}`],
      [
        '.grype.yaml',
        `ignore: [{vulnerability: ${A}, package: {name: g++}}]`,
        { grype: A },
        'g++',
        'g\\+\\+',
      ],
      ['owasp.xml', xml(rule), { 'dependency-check': A }, '@a/b', 'pkg:npm/%40a%2Fb@1.0.0'],
    ] as const) {
      const project = projectOf({ [file]: text });
      const finding = project.finding(scanners, { pkg });
      assert.match((await project.matcher()).suppressionOf(finding), /^Ignored in/, file);
      assert.ok((await project.unmatched(finding)).join().includes(words), words);
      await project.suppress([finding]);
      assert.deepEqual(await project.unmatched(finding), [], words);
    }
    const project = projectOf({
      '.grype.yaml': `ignore: [{vulnerability: ${A}, include-aliases: true}]`,
      'app/osv-scanner.toml': `[[IgnoredVulns]]\nid = "${A}"`,
    });
    assert.deepEqual(await project.unmatched(project.finding({ grype: GHSA, osv: GHSA })), []);
  });

  it("follows the project's version of pnpm", async () => {
    const [manifest, workspace, packages] = ['package.json', 'pnpm-workspace.yaml', 'packages: [a]\n'];
    for (const [version, settings, file, pattern] of [
      ['8.15.0', undefined, manifest, `ignoreCves\\W+${A}`],
      [undefined, packages, manifest, `ignoreGhsas\\W+${GHSA}`],
      ['9.15.0+sha512.abc', packages, manifest, 'ignoreGhsas'],
      ['10.20.0', packages, workspace, 'auditConfig:\\s+ignoreGhsas:'],
      ['11.15.0', undefined, workspace, '^packages:[^]*ignoreGhsas:'],
      ['11.16.0', undefined, workspace, '^packages:[^]*audit:\\s+ignore:'],
      [undefined, 'audit:\n  level: low\n', workspace, 'level: low\\s+ignore:'],
    ]) {
      const project = projectOf({
        [manifest]: JSON.stringify({ packageManager: version && `pnpm@${version}` }),
        'pnpm-lock.yaml': "lockfileVersion: '9.0'",
        ...(settings && { [workspace]: settings }),
      });
      const finding = project.finding({ 'npm-audit': GHSA }, { target: 'pnpm-lock.yaml' });
      await project.suppress([finding]);
      assert.match(project.read(file), new RegExp(pattern));
      assert.deepEqual((await project.matcher()).entriesFor(finding).length, 1);
      assert.deepEqual(await project.unmatched(finding), []);
    }
    const project = projectOf({ [workspace]: `audit: {ignore: []}\nauditConfig: {ignoreGhsas: [${GHSA}]}` });
    const finding = project.finding({ 'npm-audit': GHSA }, { target: 'pnpm-lock.yaml' });
    assert.match((await project.unmatched(finding)).join(), /doesn't read this list/);
  });

  it('states "not affected" in OpenVEX only for that decision, and revises the document once for each', async () => {
    const project = projectOf();
    const findings = ['left', 'right'].map((pkg) => project.finding({ trivy: A }, { pkg }));
    assert.deepEqual((await project.suppress(findings)).written, [`.trivyignore ${A}`]);
    await assert.rejects(
      project.suppress(findings, { ...NOT_AFFECTED, author: undefined }),
      /needs an author/,
    );
    assert.match((await project.suppress(findings, NOT_AFFECTED)).notes, /--vex openvex\.json/);
    const first = JSON.parse(project.read('openvex.json'));
    await project.suppress([findings[0]], {
      ...ACCEPTED,
      resolution: { kind: 'fix-planned' },
      author: 'Other',
    });
    const second = JSON.parse(project.read('openvex.json'));

    [first, second].forEach(assertValidVex);
    assert.deepEqual([first.version, second.version, second.author], [1, 2, 'Security team']);
    assert.ok(second.last_updated > first.last_updated && second.timestamp === first.timestamp);
    assert.deepEqual(
      second.statements.map((each) => [
        each.products[0].subcomponents[0]['@id'],
        each.status,
        each.action_statement,
      ]),
      [
        ['pkg:npm/left@1.0.0', 'not_affected', undefined],
        ['pkg:npm/right@1.0.0', 'not_affected', undefined],
        ['pkg:npm/left@1.0.0', 'affected', 'Fix planned (until 2999-01-01): Unused'],
      ],
    );
  });

  it('deletes every file that holds nothing but the decision that is removed', async () => {
    const project = projectOf();
    const finding = project.finding({ ...EVERY_SCANNER, snyk: A });
    await project.suppress([finding], NOT_AFFECTED);
    const entries = (await project.matcher()).entriesFor(finding).map(({ entry }) => entry);
    assert.equal(entries.length, 6);
    await writeChanges(await planRemoval({ entries }), String);
    assert.deepEqual(fs.readdirSync(project.root, { recursive: true }), ['app']);
  });

  it('changes no file if one is broken or cannot be written', async () => {
    for (const [files, cause] of [
      [{ '.grype.yaml': 'ignore: [' }, /\.grype\.yaml: .*not valid YAML.* No file was changed/],
      [{ 'openvex.json': vex([]).slice(0, -1) }, /openvex\.json: .* No file was changed/],
      [{ '.grype.yaml': Buffer.from('# caf\xe9\n', 'latin1') }, /not valid UTF-8/],
      [{ app: 'A file where a folder is needed' }, /osv-scanner\.toml: .* No file was changed/],
    ] as const) {
      const project = projectOf({ '.trivyignore': B, ...files });
      const before = fs.readdirSync(project.root);
      await assert.rejects(project.suppress([project.finding(EVERY_SCANNER)]), cause);
      assert.deepEqual([fs.readdirSync(project.root), project.read('.trivyignore')], [before, B]);
    }
  });

  it('keeps the encoding and line endings of a file', async () => {
    const project = projectOf({ '.grype.yaml': Buffer.from('\ufeffignore: []\r\n', 'utf16le') });
    await project.suppress([project.finding({ grype: A })]);
    const text = fs.readFileSync(path.join(project.root, '.grype.yaml'), 'utf16le');
    assert.match(text, /^\ufeffignore:[^]*Unused/);
    assert.doesNotMatch(text, /[^\r]\n/);
  });

  describe('on the command line', () => {
    const FILES = {
      'package-lock.json': packageLock(),
      'trivy.json': trivyReport('package-lock.json', [{ id: GHSA, aliases: [A] }, { id: B }]),
      'grype.json': grypeReport('package-lock.json', [{ id: A }]),
    };
    const home = tempFolder();
    const run = (cwd, ...args) => runCli([...args, '--offline'], { cwd, home });

    it('prints what it wrote, and then check leaves that finding out', async () => {
      const cwd = tempFolder({ ...FILES, '.trivyignore': `${A}\n` });
      assert.match((await run(cwd, 'check')).stderr, /\.trivyignore:1: Trivy reports this as GHSA/);
      const { status, stdout } = await run(cwd, 'ignore', A, '--reason', 'Unused');
      assert.deepEqual(
        [status, stdout.trim().split('\n').sort()],
        [
          0,
          [
            `.grype.yaml: added ${A}`,
            `.trivyignore: added ${GHSA}, until ${formatDay(Date.now() + 90 * DAY)}`,
          ],
        ],
      );
      const { json, stderr } = await run(cwd, 'check', '--json');
      assert.deepEqual(
        json().map((each) => each.vendor_issue_id),
        [B],
      );
      assert.doesNotMatch(stderr, /won't apply/);
    });

    it('writes nothing for an id or a package that matches no finding, or a date that has passed', async () => {
      const cwd = tempFolder(FILES);
      for (const [words, ...args] of [
        [/No finding matches CVE-2020-9999/, 'CVE-2020-9999'],
        [/in the package other/, A, '--package', 'other'],
        [/after today/, A, '--until', '2020-01-01'],
      ] as const) {
        const { status, stderr } = await run(cwd, 'ignore', ...args, '--reason', 'Unused');
        assert.match(stderr, words);
        assert.deepEqual([status, fs.readdirSync(cwd).sort()], [2, Object.keys(FILES).sort()]);
      }
    });
  });
});
