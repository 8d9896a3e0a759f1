import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { KINDS } from '../../../src/suppressions/kinds';
import { planRemoval, planSuppression } from '../../../src/suppressions/plan';
import { tempFolder } from '../../support/temp';
import { A, ALL, GHSA, read, SAMPLES, vex, xml } from './samples';

const NEW = 'CVE-2024-7777';
const DECISION = {
  resolution: { kind: 'not-affected', justification: 'vulnerable_code_not_present' },
  reason: 'Unused',
  expires: '2999-01-01',
  scope: 'all',
};

/** Plans a decision for a file with this text, and saves the result. */
async function suppress(format, before, target = {}, decision = {}) {
  const file = path.join(tempFolder(before === null ? {} : { file: before }), 'file');
  const targets = [
    { id: NEW, product: 'pkg:npm/shop', package: { name: 'left', ecosystem: 'npm' }, ...target },
  ];
  const destination = { file, format, kind: KINDS[format], targets };
  const plan = await planSuppression(
    { destinations: [destination], notes: [] },
    { ...DECISION, ...decision },
  );
  const [{ after }] = plan.changes;
  fs.writeFileSync(file, after);
  return { destination, after, plan };
}

async function roundTrip(format, before, { remembers = false } = {}) {
  const { destination, after } = await suppress(format, before);
  const versions = new Map(remembers ? [[destination.file, [before, after]]] : []);
  const [change] = await planRemoval({ entries: [{ ...destination, id: NEW, occurrence: 0 }], versions });
  return change.after;
}

describe('removing an entry that was just added', () => {
  it('gives every layout its earlier text', async () => {
    for (const [format, text] of ALL) {
      assert.equal(await roundTrip(format, text, { remembers: true }), text);
    }
  });

  it('deletes a new file, with no memory of the addition', async () => {
    for (const format of Object.keys(KINDS).filter((each) => each !== 'pnpmManifest')) {
      assert.equal(await roundTrip(format, null), null, format);
    }
  });

  it('gives the usual layouts their earlier text, with no memory of the addition', async () => {
    const usual = [
      ...[
        'trivy',
        'trivyYaml',
        'grype',
        'osvScanner',
        'dependencyCheck',
        'snyk',
        'bundlerAudit',
        'pnpmManifest',
        'pnpmWorkspace',
      ].map((format) => [format, SAMPLES[format][1]]),
      ['grype', '# Settings\noutput: json\n'],
      ['cargoAudit', '[output]\nquiet = true\n'],
      ['cargoAudit', '[advisories] # Mine\nseverity_threshold = "low"\n'],
      ['pnpmManifest', '{\n  "name": "a"\n}\n'],
      ['pnpmWorkspace', 'packages:\n  - a\n'],
    ];
    for (const [format, lf] of usual) {
      for (const text of [lf, lf.replaceAll('\n', '\r\n')]) {
        assert.equal(await roundTrip(format, text), text);
      }
    }
  });

  it("keeps someone else's edit", async () => {
    const { destination, after } = await suppress('trivy', null);
    fs.writeFileSync(destination.file, `# Mine\n\n${after}`);
    const versions = new Map([[destination.file, [null, after]]]);
    const [change] = await planRemoval({ entries: [{ ...destination, id: NEW, occurrence: 0 }], versions });
    assert.equal(change.after, '# Mine\n');
  });

  it('removes the OpenVEX record of an accepted risk too', async () => {
    const before = vex([{ vulnerability: { name: NEW }, status: 'affected', action_statement: 'Theirs' }], 2);
    const { destination } = await suppress('openVex', before, {}, { resolution: { kind: 'risk-accepted' } });
    const [{ after }] = await planRemoval({ entries: [], records: [destination] });
    assert.deepEqual(JSON.parse(after).statements, JSON.parse(before).statements);
  });
});

describe('renewing an entry', () => {
  const statement = {
    vulnerability: { name: NEW },
    products: [{ '@id': 'pkg:npm/shop', subcomponents: [{ '@id': 'pkg:npm/left' }] }],
    status: 'not_affected',
  };
  for (const [format, text] of [
    ['trivy', `# See the ticket\n${NEW} exp:2020-01-01 # Old reason reviewed:2019-01-01\n`],
    [
      'trivyYaml',
      `vulnerabilities:\n  # See the ticket\n  - id: ${NEW}\n    statement: Old reason\n    expired_at: 2020-01-01\n`,
    ],
    [
      'osvScanner',
      `# See the ticket\n[[IgnoredVulns]]\nid = "${NEW}"\nignoreUntil = 2020-01-01\nreason = "Old reason"\n`,
    ],
    ['grype', `ignore:\n  - vulnerability: ${NEW} # See the ticket\n    reason: Old reason\n`],
    [
      'snyk',
      `ignore:\n  # See the ticket\n  ${NEW}:\n    - '*':\n        reason: Old reason\n        expires: 2020-01-01\n`,
    ],
    [
      'dependencyCheck',
      xml(
        `\n  <suppress until="2020-01-01Z">\n    <notes>Old reason</notes>\n    <cve>${NEW}</cve> <!-- See the ticket -->\n  </suppress>\n`,
      ),
    ],
    ['cargoAudit', `[advisories]\nignore = [\n  # See the ticket\n  "${NEW}", # Old reason\n]\n`],
    ['openVex', vex([{ ...statement, impact_statement: 'Old reason', status_notes: 'See the ticket' }], 2)],
  ]) {
    it(`keeps its reason and its comment, once, in ${format}`, async () => {
      const { after, plan } = await suppress(format, (await suppress(format, text)).after);
      const { entries } = read(format, after);
      assert.deepEqual(
        [entries.map(({ expires }) => expires), plan.entries[0].isRenewed],
        [[KINDS[format].hasExpiry ? DECISION.expires : null], true],
      );
      assert.deepEqual(
        after.match(/Old reason|See the ticket|Unused/g).sort(),
        ['Old reason', 'See the ticket', 'Unused'],
        after,
      );
    });
  }

  it('renews the entry that names the finding by another id that the scanner accepts', async () => {
    const text = `[[IgnoredVulns]]\nid = "${A}"\nignoreUntil = 2020-01-01\n`;
    const { after } = await suppress('osvScanner', text, { id: GHSA, otherIds: [GHSA, A] });
    assert.deepEqual(
      read('osvScanner', after).entries.map(({ id, expires }) => [id, expires]),
      [[A, DECISION.expires]],
    );
  });
});
