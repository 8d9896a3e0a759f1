import assert from 'node:assert/strict';
import { parse } from 'csv-parse/sync';
import MarkdownIt from 'markdown-it';
import { EXPORT_FORMATS } from '../../../src/cve/export';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { runCli } from '../../support/cli';
import { tempFolder } from '../../support/temp';
import { fromWireRecord } from '../../../src/wire/records';

const record = (identifier, score, description) => ({
  identifier,
  description,
  scores: { epss_v5: { score } },
});

describe('cve-lens search', () => {
  const records = [
    record('CVE-2020-1001', null, 'An unscored widget.'),
    record('CVE-2020-1002', 0.2, 'A \u001b[2J widget from VMware.'),
    record('CVE-2020-1003', 0.9, 'A gadget.'),
  ];
  const home = tempFolder({ 'bulk.jsonl': records.map((each) => JSON.stringify(each)).join('\n') });
  const search = (...args) => runCli(['search', ...args], { home });
  const serials = async (...args) =>
    (await search(...args))
      .json()
      .map(({ identifier }) => identifier.slice(-1))
      .join('');
  before(() => runCli(['sync', '--from', 'bulk.jsonl'], { home, cwd: home }));

  it('prints the highest score first and the unscored last, up to the limit', async () => {
    assert.deepEqual(
      await Promise.all([serials('', '--json', '--limit', '0'), serials('--limit=1', '--json', 'widget')]),
      ['321', '2'],
    );
  });

  it('takes a query that starts with a minus', async () => {
    assert.deepEqual(
      await Promise.all([serials('-VMware', '--json'), serials('--json', '--', '-score:>50', 'widget')]),
      ['31', '21'],
    );
  });

  it('prints readable rows, and says what it searched and that there is more', async () => {
    const { stdout, stderr, status } = await search('widget', '--limit', '1');
    assert.match(stdout, /^CVE-2020-1002 +Likely +EPSS v5 20% +no CVSS +A \[2J widget from VMware\.\n$/);
    assert.match(stderr, /--limit 0.*offline copy: 3 CVEs/s);
    assert.equal(status, 0);
  });

  for (const [args, message] of [
    [['vendr:x'], /position 1.*"vendor"/],
    [['x', '--limt', '5'], /Unknown option --limt/],
    [['x', '--limit', '-1'], /whole number/],
  ]) {
    it(`exits 2 for ${args.join(' ')}`, async () => {
      const { stdout, stderr, status } = await search(...args);
      assert.match(stderr, message);
      assert.deepEqual([stdout, status], ['', 2]);
    });
  }

  it("says that only a service's cached CVEs are searched without a copy", async () => {
    const env = { CVE_LENS_URL: 'https://intel.example.org', CVE_LENS_TOKEN: 't' };
    const { stderr } = await runCli(['search', 'widget', '--offline'], { env });
    assert.match(stderr, /only those cached from https:\/\/intel\.example\.org.*cve-lens sync/);
  });
});

describe('exports', () => {
  const exported = (extension, records) => {
    const format = EXPORT_FORMATS.find((each) => each.extension === extension);
    return format.header + records.map((each) => format.row(fromWireRecord(each), DEFAULT_SCORING)).join('');
  };

  it('keep formulas as text in CSV, and leave an unknown score empty', () => {
    const formulas = ['=1+1', '+1', '-1', '@SUM(A1)', ' \t=1', '\r=1', '\0 =1', '=A1,"x"\ny'];
    const rows = parse(
      exported(
        'csv',
        formulas.map((text) => record('CVE-2020-1001', null, text)),
      ),
      { columns: true, bom: true },
    );
    assert.deepEqual(
      rows.map(({ verdict, score, description }) => [verdict, score, description[0]]),
      formulas.map(() => ['Unknown', '', "'"]),
    );
  });

  it('keep outside text in its cell in Markdown', () => {
    const text = exported('md', [
      record('CVE-2020-1001', 0.5, 'a | b\n<img src=x> [c](https://example.org)'),
    ]);
    const html = new MarkdownIt({ html: true, linkify: true }).render(text);
    assert.equal(html.match(/<td>/g).length, 6);
    assert.match(html, /a \| b &lt;img/);
    assert.doesNotMatch(html, /<a |<img/);
  });

  it('keep whole records in JSON Lines', () => {
    const whole = record('CVE-2020-1001', 0.5, 'two\nlines');
    assert.deepEqual(JSON.parse(exported('jsonl', [whole])), whole);
  });
});
