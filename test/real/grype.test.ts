import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { openSqlite } from '../../src/platform/storage/sqlite';
import { runCli } from '../support/cli';
import { program } from '../support/programs';
import { tempFolder } from '../support/temp';

const [FIRST, SECOND] = ['GHSA-2222-3333-4444', 'GHSA-5555-6666-7777'];
const CVES = { [FIRST]: 'CVE-2030-1001', [SECOND]: 'CVE-2030-1002' };
const AFFECTED = [
  [FIRST, '@acme/left'],
  [FIRST, 'right'],
  [SECOND, 'right'],
];
const REASON = 'Say "no" & \'yes\' # \\ [x]: café';

const NAMES = ['@acme/left', 'right'];
const MANIFEST = {
  name: 'shop',
  version: '2.0.0',
  dependencies: Object.fromEntries(NAMES.map((name) => [name, '1.0.0'])),
};
const FILES = {
  'package.json': JSON.stringify(MANIFEST),
  'package-lock.json': JSON.stringify({
    lockfileVersion: 3,
    packages: {
      '': MANIFEST,
      ...Object.fromEntries(NAMES.map((name) => [`node_modules/${name}`, { version: '1.0.0' }])),
    },
  }),
};

describe('what "cve-lens ignore" writes, read by Grype and vexctl', () => {
  const env = {
    ...process.env,
    GRYPE_CHECK_FOR_APP_UPDATE: 'false',
    GRYPE_DB_AUTO_UPDATE: 'false',
    GRYPE_DB_UPDATE_URL: 'http://127.0.0.1:1',
    GRYPE_DB_VALIDATE_BY_HASH_ON_START: 'false',
    GRYPE_DB_CACHE_DIR: tempFolder(),
  };
  const run = (name, args, cwd) => String(execFileSync(program(name), args, { cwd, env, stdio: 'pipe' }));

  // Grype creates its tables when it imports a database, so only the rows are ours.
  before(() => {
    const seed = path.join(tempFolder(), 'vulnerability.db');
    const empty = openSqlite(seed);
    empty.exec(`
      CREATE TABLE db_metadata (build_timestamp datetime, model integer, revision integer, addition integer);
      INSERT INTO db_metadata VALUES (datetime('now'), 6, 1, 0)`);
    empty.close();
    run('grype', ['db', 'import', seed]);

    const database = openSqlite(path.join(env.GRYPE_DB_CACHE_DIR, '6', 'vulnerability.db'));
    const insert = (table, row) => {
      const marks = Object.keys(row).map(() => '?');
      const sql = `INSERT INTO ${table} (${Object.keys(row)}) VALUES (${marks})`;
      return database.prepare(sql).run(...Object.values(row)).lastInsertRowid;
    };
    const blob = (value) => insert('blobs', { value: JSON.stringify(value) });
    insert('providers', { id: 'github' });
    const packages = Object.fromEntries(
      NAMES.map((name) => [name, insert('packages', { ecosystem: 'npm', name })]),
    );
    for (const [id, name] of AFFECTED) {
      const handle = {
        name: id,
        status: 'active',
        provider_id: 'github',
        blob_id: blob({ id, aliases: [CVES[id]] }),
      };
      const ranges = [
        { version: { type: 'npm', constraint: '<2.0.0' }, fix: { version: '2.0.0', state: 'fixed' } },
      ];
      insert('affected_package_handles', {
        vulnerability_id: insert('vulnerability_handles', handle),
        package_id: packages[name],
        blob_id: blob({ cves: [CVES[id]], ranges }),
      });
    }
    database.close();
  });

  function scannedProject() {
    const [cwd, home] = [tempFolder(FILES), tempFolder()];
    const grype = (format, ...flags) => run('grype', ['dir:.', '--quiet', '--output', format, ...flags], cwd);
    const cli = (...args) => runCli([...args, '--offline'], { cwd, home });
    fs.writeFileSync(path.join(cwd, 'grype.json'), grype('json'));
    return {
      cwd,
      grype,
      theirs: (...flags) =>
        JSON.parse(grype('json', ...flags))
          .matches.map(({ vulnerability, artifact }) => [vulnerability.id, artifact.name])
          .sort(),
      ours: async () =>
        (await cli('check', '--json'))
          .json()
          .map((each) => [each.aliases[0], each.affected_package])
          .sort(),
      async ignore(...args) {
        const { status, stderr } = await cli('ignore', ...args, '--reason', REASON);
        assert.equal(status, 0, stderr);
      },
    };
  }

  it('Grype drops the finding in one package, then in all, and agrees with check', async () => {
    const project = scannedProject();
    assert.deepEqual([project.theirs(), await project.ours()], [AFFECTED, AFFECTED]);
    await project.ignore(CVES[FIRST], '--package', '@acme/left');
    assert.deepEqual([project.theirs(), await project.ours()], [AFFECTED.slice(1), AFFECTED.slice(1)]);
    await project.ignore(CVES[FIRST], '--all-packages');
    await project.ignore(CVES[FIRST], '--all-packages');
    assert.deepEqual([project.theirs(), await project.ours()], [AFFECTED.slice(2), AFFECTED.slice(2)]);
  });

  it('vexctl reads the application as the product, and the library as its subcomponent', async () => {
    const project = scannedProject();
    const sarif = path.join(tempFolder({ 'scan.sarif': project.grype('sarif', '--by-cve') }), 'scan.sarif');
    await project.ignore(
      SECOND,
      '--not-affected',
      'vulnerable_code_not_present',
      '--author',
      'Security team',
    );
    const statementsFor = (product) =>
      JSON.parse(run('vexctl', ['merge', '--product', product, 'openvex.json'], project.cwd)).statements;

    const [{ vulnerability, products, status, impact_statement }] = statementsFor('pkg:npm/shop');
    assert.deepEqual(
      [vulnerability.name, products, status, impact_statement],
      [
        CVES[SECOND],
        [{ '@id': 'pkg:npm/shop', subcomponents: [{ '@id': 'pkg:npm/right@1.0.0' }] }],
        'not_affected',
        REASON,
      ],
    );
    assert.deepEqual(statementsFor('pkg:npm/right@1.0.0'), []);
    const { runs } = JSON.parse(run('vexctl', ['filter', sarif, 'openvex.json'], project.cwd));
    assert.deepEqual(
      runs[0].results.map(({ ruleId }) => ruleId.slice(0, 13)),
      [CVES[FIRST], CVES[FIRST]],
    );

    fs.rmSync(path.join(project.cwd, '.grype.yaml'));
    assert.deepEqual(await project.ours(), AFFECTED.slice(0, 2));
  });
});
