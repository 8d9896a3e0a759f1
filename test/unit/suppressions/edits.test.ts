import assert from 'node:assert/strict';
import { mock } from 'node:test';
import fc from 'fast-check';
import { addEntries, changeEntries } from '../../../src/suppressions/edit';
import { FORMATS } from '../../../src/suppressions/formats';
import { A, ALL, B, C, read, SAMPLES, TODAY, xml } from './samples';

const EXPIRY = '2028-05-06';
const NEW = 'CVE-2024-7777';

const change = (format, text, kind, key) =>
  changeEntries({ format, text }, [{ occurrence: 0, ...key }], {
    kind,
    day: kind === 'review' ? TODAY : EXPIRY,
  });

const NOT_AFFECTED = { status: 'not_affected' };
const add = (format, text, ...drafts) =>
  addEntries(
    { format, text },
    (drafts.length > 0 ? drafts : [{}]).map((draft) => ({
      id: NEW,
      reason: 'Unused',
      time: `${TODAY}T00:00:00Z`,
      ...(format === 'openVex' && {
        vex: NOT_AFFECTED,
        product: 'pkg:npm/shop',
        package: { name: 'left', ecosystem: 'npm' },
      }),
      ...draft,
    })),
  ).text;

const meaning = ({ id, reason, scope, expires, reviewed, created }) =>
  JSON.stringify({ id, reason, scope, expires, reviewed, created });
const entriesOf = (format, text) => (text ? read(format, text).entries : []);
const withCrlf = ALL.flatMap(([format, text]) => [
  [format, text],
  ...(text.includes('\n') ? [[format, text.replaceAll('\n', '\r\n')]] : []),
]);

/** What is left of `after` once every one of `expected` is found in it. */
function beyond(after, expected, context) {
  const rest = [...after];
  for (const entry of expected) {
    const at = rest.findIndex((other) => meaning(other) === meaning(entry));
    assert.notEqual(at, -1, `${meaning(entry)} was changed in:\n${context}`);
    rest.splice(at, 1);
  }
  return rest;
}

function assertSameEndings(before, after) {
  assert.doesNotMatch(after, before.includes('\r\n') ? /(?<!\r)\n|\r(?!\n)/ : /\r/);
}

describe('editing ignore files', () => {
  for (const kind of ['review', 'expire', 'remove']) {
    it(`can ${kind} every entry of every layout, and changes no other`, () => {
      for (const [format, text] of withCrlf) {
        const entries = entriesOf(format, text);
        for (const entry of entries.filter(({ changes }) => changes.includes(kind))) {
          let edited;
          assert.doesNotThrow(() => (edited = change(format, text, kind, entry)), `${entry.id} in:\n${text}`);
          const rest = beyond(
            entriesOf(format, edited),
            entries.filter((other) => other !== entry),
            edited,
          );
          const days = rest.map(({ reviewed, expires }) => (kind === 'review' ? reviewed : expires));
          assert.deepEqual(days, { review: [TODAY], expire: [EXPIRY], remove: [] }[kind], edited);
          assertSameEndings(text, edited);
          if (edited.startsWith('{') && format !== 'snyk') {
            JSON.parse(edited);
          }
        }
      }
    });
  }

  it('adds a dated entry to every layout, and changes no other', () => {
    for (const [format, text] of withCrlf) {
      let edited;
      assert.doesNotThrow(
        () => (edited = add(format, text, { expires: EXPIRY, package: { name: '@a/b', ecosystem: 'npm' } })),
        text,
      );
      const [added, ...others] = beyond(entriesOf(format, edited), entriesOf(format, text), edited);
      const isBare = format === 'pnpmManifest';
      assert.deepEqual(
        [added.id, added.reason, added.reviewed ?? added.created, added.expires, others],
        [
          NEW,
          isBare ? null : 'Unused',
          isBare ? null : TODAY,
          added.changes.includes('expire') ? EXPIRY : null,
          [],
        ],
        edited,
      );
      assertSameEndings(text, edited);
    }
  });

  it('adds several entries at once as it would one by one', () => {
    const drafts = [1, 2, 3, 2, 4].map((serial, at) => ({
      id: `${NEW}${serial}`,
      expires: EXPIRY,
      package: { name: `p${at}`, ecosystem: 'npm' },
    }));
    const meanings = (format, text) => [...new Set(entriesOf(format, text).map(meaning))].sort();
    for (const [format, text] of withCrlf) {
      const edited = add(format, text, ...drafts);
      const oneByOne = drafts.reduce((rest, draft) => add(format, rest, draft), text);
      assert.deepEqual(meanings(format, edited), meanings(format, oneByOne), edited);
      assertSameEndings(text, edited);
    }
  });

  it('removes all entries of every layout at once', () => {
    for (const [format, text] of withCrlf) {
      const edited = text && changeEntries({ format, text }, entriesOf(format, text), { kind: 'remove' });
      assert.deepEqual(entriesOf(format, edited), [], edited);
    }
  });

  it('parses a file a few times, however many entries change', () => {
    const drafts = Array.from({ length: 200 }, (_, at) => ({ id: `${NEW}${at}`, expires: EXPIRY }));
    const spies = (['read', 'add'] as const).map((name) => mock.method(FORMATS.trivyYaml, name));
    try {
      const file = { format: 'trivyYaml', text: add('trivyYaml', '', ...drafts) } as const;
      changeEntries(file, entriesOf(file.format, file.text), { kind: 'remove' });
      assert.ok(spies.every((spy) => spy.mock.callCount() < 25));
    } finally {
      mock.restoreAll();
    }
  });

  it('keeps any reason as text', () => {
    const syntax = fc.constantFrom(
      '\n',
      '\r',
      '"',
      "'",
      '\\',
      ': ',
      ' #',
      '- ',
      '-->',
      ']]>',
      '</notes>',
      '&a',
      '*a',
      '"""',
      '\0',
      '\ud800',
      '\uffff',
      '\u2028',
      `\n${B}`,
      ' exp:2020-01-01',
      'é😀',
      'null',
    );
    const reasons = fc
      .array(fc.oneof(syntax, fc.string()), { maxLength: 6 })
      .map((parts) => `${parts.join('')} end`);
    const layouts = fc.constantFrom(...ALL.filter(([format]) => format !== 'pnpmManifest'));
    const property = fc.property(layouts, reasons, ([format, text], reason) => {
      const edited = add(format, text, { reason });
      const rest = beyond(entriesOf(format, edited), entriesOf(format, text), edited);
      const printable = (words) => words.replace(/[^!-~]/g, '');
      assert.deepEqual(
        rest.map((entry) => [entry.id, printable(entry.reason), entry.expires]),
        [[NEW, printable(reason), null]],
      );
    });
    fc.assert(property, { seed: 7, numRuns: 400 });
  });

  it('keeps the other entries through any series of edits', () => {
    const steps = fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: 5 });
    const property = fc.property(fc.constantFrom(...withCrlf), steps, ([format, start], picks) => {
      picks.reduce((text, [which, how], step) => {
        const entries = entriesOf(format, text);
        const entry = entries[which % (entries.length + 1)];
        let edited;
        try {
          edited = entry
            ? change(format, text, entry.changes[how % entry.changes.length], entry)
            : add(format, text, { id: `${NEW}${step}` });
        } catch (error) {
          // Earlier steps can leave a layout in which the edit would take another entry's date.
          assert.match(error.message, /Edit it manually/);
          assert.ok(step > 0);
          return text;
        }
        // A heading that survives its first entry may pass to the next one, or no longer reach it.
        const kept = (other) => ({ ...other, reason: null });
        beyond(
          entriesOf(format, edited).map(kept),
          entries.filter((other) => other !== entry).map(kept),
          edited,
        );
        return edited;
      }, start);
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });

  it('stamps the line of one id, not the comment that it shares', () => {
    const text = `# Unused reviewed:2020-01-01\r\n${A}\r\n${B}`;
    assert.equal(change('trivy', text, 'review', { id: A }), text.replace(A, `${A} # reviewed:${TODAY}`));
  });

  it('moves a stamp that is there already', () => {
    const [, text] = SAMPLES.grype;
    assert.equal(change('grype', text, 'review', { id: A }), text.replace('2024-02-03', TODAY));
  });

  it('removes a comment only with the last id that it applies to', () => {
    const text = `# Title\n#\n# Both\n${A}\n${B}\n# Third\n${C}\n`;
    const once = change('trivy', text, 'remove', { id: A });
    assert.equal(once, text.replace(`${A}\n`, ''));
    assert.equal(change('trivy', once, 'remove', { id: B }), `# Title\n#\n# Third\n${C}\n`);
  });

  it('leaves an empty list behind, which bundler-audit insists on', () => {
    assert.equal(change('bundlerAudit', `ignore:\n  - ${A}\n`, 'remove', { id: A }), 'ignore: []\n');
  });

  it('gives an id a rule of its own when it needs its own expiry', () => {
    const rule = (attributes, ...ids) =>
      `\n\t<suppress${attributes}>\n\t\t<notes>Why</notes>${ids.map((id) => `\n\t\t<cve>${id}</cve>`).join('')}\n\t</suppress>`;
    assert.equal(
      change('dependencyCheck', xml(rule('', A, B)), 'expire', { id: A }),
      xml(rule('', B) + rule(` until="${EXPIRY}Z"`, A)),
    );
  });

  it('moves an old Dependency-Check file to a newer schema only for what its own lacks', () => {
    const current = xml(`<suppress><cve>${A}</cve></suppress>`);
    const [first, second] = ['1.1', '1.2'].map((version) => current.replace('1.3', version));
    const expired = (text) => change('dependencyCheck', text, 'expire', { id: A });
    const scoped = (text) => add('dependencyCheck', text, { package: { name: 'a:b', ecosystem: 'Maven' } });
    assert.equal(expired(first), expired(current));
    assert.equal(scoped(second), scoped(current));
    assert.match(expired(second), /1\.2\.xsd/);
    assert.match(add('dependencyCheck', first), /1\.1\.xsd/);
  });

  it('renews an expired entry, as scanners use only the first for an id', () => {
    const text = `[[IgnoredVulns]]\nid = "${NEW}"\nignoreUntil = 2020-01-01\n`;
    assert.equal(
      add('osvScanner', text),
      `[[IgnoredVulns]] # reviewed:${TODAY}\nid = "${NEW}"\nreason = "Unused"\n`,
    );
  });

  it("keeps CRLF when it renews a file's only entry", () => {
    const text = `# Old\r\n[[IgnoredVulns]]\r\nid = "${NEW}"\r\nignoreUntil = 2020-01-01\r\n`;
    assert.doesNotMatch(add('osvScanner', text), /(?<!\r)\n/);
  });

  it('refuses an edit that would reach another entry through an alias', () => {
    const text = `vulnerabilities:\n  - id: ${A}\n    expired_at: &day 2027-01-01\n  - id: ${B}\n    expired_at: *day\n`;
    assert.throws(() => change('trivyYaml', text, 'expire', { id: A }), /Edit it manually/);
    assert.throws(() => change('trivyYaml', text, 'remove', { id: A }), /Edit it manually/);
  });

  it('refuses an id that would be more than an id', () => {
    assert.throws(() => add('trivy', '', { id: `${A}\n${B}` }), { kind: 'bad-input' });
  });
});
