import assert from 'node:assert/strict';
import { UNKNOWN_USAGE } from '../../../src/model/findings';
import { UNKNOWN } from '../../../src/model/verdict';
import { VERDICT_LABELS } from '../../../src/model/wording';
import { arrange, NO_FILTER } from '../../../src/editor/sidebar/findings/arrange';
import {
  describeMatches,
  findingMarkdown,
  findingRowText,
  groupWords,
} from '../../../src/editor/sidebar/findings/wording';
import { ScoreModel } from '../../../src/editor/sidebar/scoreModel';
import { render } from '../../support/markdown';
import { fromWireFinding } from '../../../src/wire/finding';

function rated(n, verdict, fields = {}, located = {}) {
  return {
    ...fromWireFinding({
      finding_id: `f${n}`,
      vendor_issue_id: `CVE-2024-900${n}`,
      affected_package: 'widget',
      state: 'open',
      ...fields,
    }),
    assessment: {
      ...UNKNOWN,
      verdict,
      label: VERDICT_LABELS[verdict],
      score: { model: 'epss_v5', score: 0.64 },
    },
    ...{
      origin: 'project',
      scanners: ['trivy'],
      aliases: [],
      ecosystem: 'npm',
      version: '1.0.0',
      fixedVersions: [],
      usage: UNKNOWN_USAGE,
    },
    ...{ file: null, line: null, reports: [], suppressed: null, outdated: null, stale: null, ...located },
    fixedVersion: located?.fixedVersions?.[0] ?? null,
  };
}

const LIST = [
  rated(
    1,
    'exploited',
    { severity: 'Low', has_fix: true, affected_file_path: 'a/lock' },
    { fixedVersions: ['1.0.9'] },
  ),
  rated(2, 'exploited', {}, { suppressed: 'Not reachable.' }),
  rated(3, 'likely', {
    affected_package: 'Gadget',
    severity: 'CRITICAL',
    state: 'Accepted',
    asset_display_name: 'web-1',
  }),
  rated(
    4,
    'likely',
    { severity: 'low', has_fix: true, affected_file_path: 'a/lock' },
    { fixedVersions: ['1.0.10'] },
  ),
  rated(5, 'unlikely', { severity: 'odd' }),
];

async function grouped(grouping, filter = NO_FILTER) {
  const { groups } = await arrange(LIST, grouping, filter);
  return groups.map(({ name, findings }) => `${name}: ${findings.map((finding) => finding.id).join(' ')}`);
}

describe('the arrangement of findings', () => {
  it('groups them worst first', async () => {
    assert.deepEqual(await grouped('verdict'), ['Exploited: f1', 'Likely: f3 f4', 'Unlikely: f5']);
    assert.deepEqual(await grouped('package'), ['widget: f1 f4 f5', 'Gadget: f3']);
    assert.deepEqual(await grouped('asset'), ['This workspace: f1 f4 f5', 'web-1: f3']);
    assert.deepEqual(await grouped('severity'), ['Critical: f3', 'Low: f1 f4', 'Odd: f5']);
    assert.deepEqual(await grouped('file'), ['a/lock: f1 f4', 'No file: f3 f5']);
  });

  it('keeps the suppressed apart, and does not count them', async () => {
    const { uncounted, matches } = await arrange(LIST, 'verdict', NO_FILTER);
    assert.deepEqual([uncounted.suppressed, matches], [[LIST[1]], 4]);
  });

  it('does not count a finding that is closed or outdated', async () => {
    const closed = rated(6, 'exploited', { state: 'Resolved' });
    const outdated = { ...rated(7, 'exploited'), outdated: 'Version 1.0.1 is installed.' };
    const { uncounted, matches } = await arrange([closed, outdated], 'verdict', NO_FILTER);
    assert.deepEqual([uncounted, matches], [{ suppressed: [], outdated: [outdated], closed: [closed] }, 0]);
  });

  it('filters by every word, in any case, and by state', async () => {
    assert.deepEqual(await grouped('verdict', { text: ' WEB gad ', states: [] }), ['Likely: f3']);
    assert.deepEqual(await grouped('verdict', { text: 'cve-2024-9005', states: [] }), ['Unlikely: f5']);
    assert.deepEqual(await grouped('verdict', { text: '', states: ['accepted'] }), ['Likely: f3']);
    assert.deepEqual(await grouped('verdict', { text: 'widget', states: ['accepted'] }), []);
  });

  it('loses none of a long list', async () => {
    const long = Array.from({ length: 10_001 }, (_, n) => rated(n, 'likely'));
    assert.deepEqual((await arrange(long, 'verdict', NO_FILTER)).groups[0].findings, long);
  });
});

describe('the texts of a finding', () => {
  const { format } = new ScoreModel(() => undefined);

  const byVerdict = (list, filter = NO_FILTER) => arrange(list, 'verdict', filter);

  it("name one version for a package's findings, even if a filter hides some", async () => {
    const list = [
      rated(1, 'exploited', {}, { fixedVersions: ['1.1.0'] }),
      rated(2, 'likely', {}, { fixedVersions: ['1.2.0'] }),
      rated(3, 'unlikely', {}, { fixedVersions: ['2.0.0'] }),
      rated(4, 'likely', { affected_file_path: 'other/lock' }, { fixedVersions: ['1.1.0'] }),
    ];
    const arrangement = await byVerdict(list, { text: 'CVE-2024-9001', states: [] });
    assert.deepEqual(
      list.map((each) => /→ (\S+)/.exec(findingRowText(each, format, arrangement).description)[1]),
      ['1.2.0', '1.2.0', '2.0.0', '1.1.0'],
    );
    assert.match(findingMarkdown(list[0]), /fixed in 1\.1\.0/);
  });

  it('give the id, the package, its fix and the score first', async () => {
    const { label, description } = findingRowText(LIST[0], format, await byVerdict([LIST[0]]));
    assert.equal(label, 'CVE-2024-9001');
    assert.match(description, /^widget → 1.0.9 · 64%( ·|$)/);
  });

  it("name a score's model only where it is not the view's", () => {
    const named = [];
    const model = new ScoreModel((name) => named.push(name));
    const texts = ['epss_v5', 'global', 'epss_v5'].map((name) => model.format({ model: name, score: 0.5 }));
    assert.deepEqual([texts, named], [['50%', 'Global 50%', '50%'], ['EPSS v5']]);
  });

  it('count the closed among the matches of a filter', async () => {
    const list = [rated(1, 'likely'), rated(2, 'likely', { state: 'Resolved' })];
    assert.equal(describeMatches(await arrange(list, 'verdict', NO_FILTER)), '1 open · 1 closed');
    assert.equal(describeMatches(await arrange(list.slice(0, 1), 'verdict', NO_FILTER)), '1 match');
  });

  it('say when it is stale, unchecked or without a fix', async () => {
    const assessment = { ...UNKNOWN, exploitationChecked: false };
    const { description } = findingRowText(
      rated(1, 'unknown', {}, { assessment, stale: 'Old.' }),
      format,
      await byVerdict([]),
    );
    assert.match(
      description,
      /^stale · widget 1.0.0 · Unknown \(exploitation not checked\) · no score · no fix known/,
    );
  });

  it('give a package the one version that fixes all, and say what it leaves', async () => {
    const { groups } = await arrange(LIST, 'package', NO_FILTER);
    assert.deepEqual(groupWords(groups[0], 'package'), {
      label: 'widget 1.0.0 → 1.0.10',
      description: '1 exploited · 1 likely · 3 findings · 1 with no fix known',
    });
    assert.equal(groupWords(groups[1], 'package').description, '1 likely · no fix known · 1 finding');
  });

  it('tell how the package is used', () => {
    const usage = { direct: false, dev: true, path: ['jest', 'glob', 'widget'] };
    const finding = rated(1, 'likely', {}, { usage });
    assert.match(findingRowText(finding, format).description, / · dev · via jest$/);
    assert.match(
      render(findingMarkdown(finding)).text,
      /Transitive dependency · Development only · Via jest → glob → widget/,
    );
  });

  it('keep outside text as text', () => {
    const text = '<script>x</script> [a](command:x) `b` https://example.org';
    const names = [
      'affected_package',
      'title',
      'remediation',
      'asset_display_name',
      'affected_file_path',
      'vendor_issue_id',
      'severity',
      'state',
    ];
    const fields = Object.fromEntries(names.map((name) => [name, text]));
    const shown = render(
      findingMarkdown(
        rated(1, 'likely', fields, { version: text, scanners: [text], stale: text, suppressed: text }),
      ),
    );
    assert.deepEqual(shown.markup, ['strong_open', 'strong_close']);
    assert.equal(shown.text.split(text).length - 1, 12);
  });
});
