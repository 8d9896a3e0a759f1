import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { collect } from '../../../src/model/intel';
import { describeProblem } from '../../../src/model/problems';
import { exportCopy } from '../../../src/cve/copy/export';
import { syncCopy } from '../../../src/cve/copy/sync';
import { MAX_RECORD_BYTES, MAX_UNPACKED_BYTES } from '../../../src/cve/copy/unpack';
import { LocalSource } from '../../../src/service/local/localSource';
import {
  bulkRecord,
  bulkRecords,
  fileWith,
  generationFiles,
  gzippedBulk,
  jsonLines,
} from '../../support/bulk';
import { runCli } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { startHostedService, TOKEN } from '../../support/hostedService';
import { tempFolder } from '../../support/temp';
import { wireRecord } from '../../support/wire';

describe('importing a bulk file', () => {
  const records = [
    bulkRecord(1, { description: 'Défaut 日本語 😀', unknown_member: { kept: [1] } }),
    bulkRecord(2),
  ];
  const text = jsonLines(records);
  let engine;
  const load = (from) => syncCopy(engine, { from });

  before(() => (engine = testEngine()));
  after(() => engine.close());

  const forms = {
    plain: text,
    gzipped: gzipSync(text),
    'two gzip files in one': Buffer.concat(records.map((record) => gzipSync(jsonLines([record])))),
    'a byte order mark': `\ufeff${text}`,
    'CRLF, blank lines and no last line end': `\r\n \t\r\n${text.trim().replaceAll('\n', '\r\n\r\n')}`,
    'UTF-16': Buffer.from(`\ufeff${text}`, 'utf16le'),
    'gzipped big-endian UTF-16': gzipSync(Buffer.from(`\ufeff${text}`, 'utf16le').swap16()),
    'ids in lower case': text.replaceAll('CVE-', 'cve-'),
  };
  for (const [form, content] of Object.entries(forms)) {
    it(`reads back what it was given: ${form}`, async () => {
      const { info, problems } = await load(fileWith(content));

      assert.deepEqual([info.count, info.source, problems.map(describeProblem)], [2, 'file', []]);
      assert.deepEqual(
        records.map(({ identifier }) => wireRecord(engine.copy.get(identifier))),
        records,
      );
    });
  }

  it('keeps records and line numbers in order across threads', async () => {
    const many: unknown[] = bulkRecords(3000, { references: ['é'.repeat(400)] });
    many[2900] = '{';

    const { info, problems } = await load(gzippedBulk(many));

    assert.equal(info.count, 2999);
    assert.match(problems.map(describeProblem)[1], /line 2901: it is not valid JSON/);
    many.splice(2900, 1);
    assert.deepEqual(
      many.map(({ identifier }) => wireRecord(engine.copy.get(identifier))),
      many,
    );
  });

  it('gives branded members their neutral names', async () => {
    await load(
      gzippedBulk([bulkRecord(1, { cisa_kev_added_at: '2024-01-02', exploits: { exploitdb: [{}] } })]),
    );

    const neutral = bulkRecord(1, {
      known_exploited_added_at: '2024-01-02',
      exploits: { exploit_archive: [{}] },
    });
    assert.deepEqual(wireRecord(engine.copy.get(neutral.identifier)), neutral);
  });

  it('takes the last line of a repeated id', async () => {
    const { info, problems } = await load(
      gzippedBulk([bulkRecord(1), bulkRecord(1), bulkRecord(1, { description: 'Last' })]),
    );

    assert.equal(info.count, 1);
    assert.match(problems.map(describeProblem)[0], /2 repeated ids/);
    assert.equal(engine.copy.get(bulkRecord(1).identifier).description, 'Last');
  });

  it('skips, counts and names bad lines', async () => {
    const deep = `{"identifier":"CVE-2024-0001","x":${'['.repeat(50_000)}${']'.repeat(50_000)}}`;
    const from = gzippedBulk(['', 'oops', bulkRecord(8, { cvss: 9 }), {}, deep, ...bulkRecords(5)]);

    const { info, problems } = await load(from);

    assert.equal(info.count, 5);
    assert.deepEqual(problems.map(describeProblem), [
      `${from} has 4 bad lines.`,
      'Skipped line 2: it is not valid JSON.',
      'Skipped line 3: cvss should be Array.',
      'Skipped line 4: identifier is missing.',
      'Skipped line 5: it is nested deeper than the limit of 64 levels.',
    ]);
  });

  it('dates the copy by its data, not by the import or a date in the future', async () => {
    const { info } = await load(
      gzippedBulk([bulkRecord(1), bulkRecord(2, { last_updated_at: '2999-01-01' })]),
    );

    assert.equal(info.asOf, Date.parse('2024-04-01'));
  });

  describe('refuses, and keeps the previous copy:', () => {
    const packed = gzipSync(jsonLines(bulkRecords(500)));
    const huge = () => {
      const file = fileWith('');
      fs.truncateSync(file, MAX_UNPACKED_BYTES + 1);
      return file;
    };
    const blank = gzipSync(Buffer.alloc(2 ** 24, `${' '.repeat(65_535)}\n`));
    const refusals: [string, () => string, RegExp][] = [
      ['an empty file', () => fileWith(''), /it is empty/],
      ['an empty gzip file', () => gzippedBulk([]), /it is empty/],
      ['mostly bad lines', () => gzippedBulk([bulkRecord(7), '<html>', '[]']), /2 of 3 lines .*line 2/],
      ['a plain file that is cut off', () => fileWith(jsonLines(bulkRecords(9)).slice(0, -20)), /is cut off/],
      ['a gzip file that is cut off', () => fileWith(packed.subarray(0, -20)), /is cut off/],
      [
        'a bad checksum',
        () => fileWith(Buffer.from(packed).fill(0, packed.length - 8, packed.length - 4)),
        /is damaged/,
      ],
      ['a missing file', () => path.join(tempFolder(), 'none'), /does not exist/],
      ['a folder', tempFolder, /is a folder/],
      ['a giant line', () => gzippedBulk(['x'.repeat(MAX_RECORD_BYTES + 1)]), /over the limit of 16 MiB/],
      ['a gzip bomb', () => fileWith(Buffer.concat(Array(400).fill(blank))), /limit of 200 times its size/],
      ['a file past the size limit', huge, /the limit of 8 GiB/],
    ];
    before(() => load(fileWith(text)));

    for (const [name, file, message] of refusals) {
      it(name, async () => {
        const before = generationFiles(engine.home);

        await assert.rejects(load(file()), { name: 'LensError', message });

        assert.deepEqual(wireRecord(engine.copy.get(records[0].identifier)), records[0]);
        assert.deepEqual(generationFiles(engine.home), before);
      });
    }
  });

  it('carries a copy to another machine with export, along with its age and its missing feeds', async () => {
    const cve_lens = { state: 'published', as_of: '2024-02-02T00:00:00.000Z', missing: ['kev'], kev: null };
    await load(gzippedBulk([bulkRecord(1, { cve_lens }), bulkRecord(2)]));
    const [folder, home] = [tempFolder(), tempFolder()];

    const exported = await runCli(['export', 'all.gz'], { home: engine.home, cwd: folder });
    const imported = await runCli(['sync', '--from', 'all.gz', '--offline'], { home, cwd: folder });

    assert.deepEqual([exported.status, imported.status, fs.readdirSync(folder)], [0, 0, ['all.gz']]);
    assert.match(imported.stdout, /2 CVEs from a bulk file, as of 2024-02-02 .*, without KEV\./);
    assert.equal(
      String(gunzipSync(fs.readFileSync(path.join(folder, 'all.gz')))),
      jsonLines([bulkRecord(1, { cve_lens }), bulkRecord(2, { cve_lens: { ...cve_lens, missing: [] } })]),
    );
  });

  it('names the copy and its source in an answer', async () => {
    const record = bulkRecord(1);
    await load(gzippedBulk([record]));
    const { stdout } = await runCli(['show', record.identifier, '--offline'], { home: engine.home });
    assert.match(stdout, /\(offline copy from a bulk file, as of /);
  });

  it('says what the copy lacks wherever it is searched', async () => {
    await load(gzippedBulk([bulkRecord(1, { cve_lens: { missing: ['cwe', 'epss', 'kev'] } })]));
    const notices = [];

    const { stderr } = await runCli(['search', 'verdict:exploited', '--json'], { home: engine.home });
    await collect(
      new LocalSource(engine).allCves({ onNotice: (notice) => notices.push(describeProblem(notice)) }),
    );

    assert.match(stderr, /without KEV and EPSS/);
    assert.match(notices.join(), /without KEV(,| and) EPSS/);
  });

  it('uses the date and the notice that a service gives for its file', async () => {
    const service = await startHostedService();
    const body = gzipSync(jsonLines([bulkRecord(1, { cve_lens: { as_of: '2024-02-02T00:00:00.000Z' } })]));
    service.answer = (_, response) =>
      response.writeHead(200, { 'cve-lens-notice': 'Only a cache.' }).end(body);
    const client = testEngine({
      connection: { url: service.url, credentials: { kind: 'token', token: TOKEN } },
    });

    const { info, problems } = await syncCopy(client).finally(() =>
      Promise.all([client.close(), service.close()]),
    );

    assert.deepEqual(
      [info.asOf, problems.map(describeProblem)],
      [Date.parse('2024-02-02'), ['The service says: Only a cache.']],
    );
  });

  it('exports through a link by way of a draft beside its target', async () => {
    await load(fileWith(text));
    const [here, there] = [tempFolder(), tempFolder({ 'all.jsonl': 'old' })];
    fs.symlinkSync(path.join(there, 'all.jsonl'), path.join(here, 'link.jsonl'));
    fs.utimesSync(here, 0, 0);

    await exportCopy(engine, path.join(here, 'link.jsonl'));

    assert.match(fs.readFileSync(path.join(there, 'all.jsonl'), 'utf8'), /Défaut/);
    assert.equal(fs.statSync(here).mtimeMs, 0);
  });

  it('exports nothing without a copy', async () => {
    const cwd = tempFolder();

    const { status, stderr } = await runCli(['export', 'all.gz'], { cwd });

    assert.deepEqual([status, fs.readdirSync(cwd)], [2, []]);
    assert.match(stderr, /no offline copy/);
  });
});
