import assert from 'node:assert/strict';
import * as v from 'valibot';
import { BRIEF, recordFacts } from '../../../src/cve/recordFacts';
import { CveListRecordSchema } from '../../../src/cve/feeds/cveList';
import { testEngine } from '../../support/engine';
import { IDS, startFeedServer } from '../../support/feedServer';

function factsOf(cna, adp = []) {
  const document = { cveMetadata: { cveId: 'CVE-2024-0001', state: 'PUBLISHED' }, containers: { cna, adp } };
  const facts = recordFacts(v.parse(CveListRecordSchema, document), BRIEF);
  return Object.fromEntries(facts.map(({ key, text }) => [key, text]));
}

const affected = (version, more = {}) => ({ version, status: 'affected', ...more });
const unaffected = (version, more = {}) => ({ version, status: 'unaffected', ...more });
const widget = (versions, defaultStatus?) => ({ vendor: 'n/a', product: 'Widget', versions, defaultStatus });
const changes = (...steps: string[]) =>
  steps.map((step) => ({ at: step.slice(1), status: step[0] === '+' ? 'affected' : 'unaffected' }));
const commits = widget([affected('a'.repeat(40), { lessThan: 'b'.repeat(40), versionType: 'git' })]);

describe('what a CVE List record says is affected', () => {
  it('is all that its platforms list', () => {
    const safe = { vendor: 'Acme', product: 'Gadget', defaultStatus: 'unaffected' };
    const fixed = { vendor: 'Acme', product: 'Gizmo', versions: [unaffected('2.0')] };
    const { platforms } = v.parse(CveListRecordSchema, {
      cveMetadata: { cveId: 'CVE-2024-0001', state: 'PUBLISHED' },
      containers: { cna: { affected: [safe, widget([affected('1.0')], 'unaffected'), fixed] } },
    });
    assert.deepEqual(platforms, [{ vendor: null, product: 'Widget' }]);
  });

  for (const [expected, ...products] of [
    ['Widget 5.6.0, 5.6.1', widget([affected('5.6.0'), affected('5.6.1'), unaffected('5.6.2')])],
    ['Widget 14.0.0 up to 14.2.25', widget([affected('14.0.0', { lessThan: '14.2.25' })])],
    ['Widget 1.0 up to 1.5, 0.9 and earlier', widget([affected('>= 1.0, < 1.5'), affected('<= 0.9')])],
    [
      'Widget before 2, 3.0 through 3.2',
      widget([affected('0', { lessThan: '2' }), affected('3.0', { lessThanOrEqual: '3.2' })]),
    ],
    [
      'Widget 1.4 and earlier',
      widget([affected('n/a', { lessThanOrEqual: '1.4', changes: changes('-1.5') })]),
    ],
    [
      'Widget 2.0 up to 2.3.1, 2.4 up to 2.15.0',
      widget([affected('2.0', { lessThan: '*', changes: changes('-2.15.0', '-2.3.1', '+2.4') })]),
    ],
    ['Widget 1.2 up to 2.0', widget([unaffected('1.0', { lessThan: '2.0', changes: changes('+1.2') })])],
    ['Widget all versions', widget(undefined, 'affected')],
    ['Widget before 3.1', widget([unaffected('3.1', { lessThan: '*' })], 'affected')],
    ['Widget commit aaaaaaa up to bbbbbbb', commits],
    [
      'Widget 5.11 up to 5.14, except 5.12.19 through 5.12.*',
      commits,
      widget(
        [
          affected('5.11'),
          unaffected('0', { lessThan: '5.11' }),
          unaffected('5.12.19', { lessThanOrEqual: '5.12.*' }),
          unaffected('5.14', { lessThanOrEqual: '*' }),
        ],
        'affected',
      ),
    ],
    ['Widget 7 (unconfirmed)', widget([{ version: '7', status: 'unknown' }])],
    [
      'Widget 1, 2, 3, 4 and 2 more; and 1 more product',
      widget([...'123456'].map((each) => affected(each))),
      { product: 'Gadget' },
    ],
    ['Widget', widget([affected('n/a')])],
    ['Widget', widget('not a list')],
    [undefined, widget(undefined, 'unaffected')],
    [undefined, { vendor: 'n/a', product: 'n/a', versions: [affected('n/a')] }],
  ]) {
    it(`reads "${expected ?? 'nothing'}"`, () =>
      assert.equal(factsOf({ affected: products }).affected, expected));
  }

  it("has the vendor's advice in English, and CISA's versions and decision", () => {
    const options = [{ Exploitation: 'PoC' }, { Automatable: 'no' }, { 'Technical Impact': 'total' }];
    const cisa = {
      providerMetadata: { shortName: 'CISA-ADP' },
      affected: [widget([affected('1.0')])],
      metrics: [{ other: { type: 'kev', content: {} } }, { other: { type: 'ssvc', content: { options } } }],
    };
    const solutions = [
      { lang: 'de', value: 'Aktualisieren.' },
      { lang: 'en-US', value: 'Upgrade.' },
    ];
    assert.deepEqual(factsOf({ solutions, workarounds: [{ lang: 'en', value: 'N/A' }] }, [cisa]), {
      affected: 'Widget 1.0',
      solutions: 'Upgrade.',
      ssvc: 'proof of concept, not automatable, total technical impact',
    });
  });

  it('opens a record that an earlier release cached, and fetches it whole when it expires', async () => {
    const feeds = await startFeedServer();
    const engine = testEngine({ feedMirror: feeds.url });
    const lookUp = async () =>
      (await engine.lookUpOne(IDS.likely, { depth: 'quick', fresh: true })).records[0];
    try {
      await lookUp();
      const { value, etag } = engine.cache.get('cve-list', IDS.likely, v.looseObject({}));
      engine.cache.put(
        'cve-list',
        [[IDS.likely, { ...value, cve_lens: { state: 'published' } }]],
        etag.split(' ')[1],
      );
      assert.deepEqual(recordFacts(await lookUp(), BRIEF), []);
      await new Promise((resolve) => setTimeout(resolve, 5));
      engine.refresh();
      assert.equal((await lookUp()).affected.length, 1);
    } finally {
      await Promise.all([engine.close(), feeds.close()]);
    }
  });
});
