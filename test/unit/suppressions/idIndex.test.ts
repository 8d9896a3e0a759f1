import assert from 'node:assert/strict';
import fc from 'fast-check';
import { indexIds } from '../../../src/suppressions/idIndex';
import type { IgnoreFormatName } from '../../../src/suppressions/kinds';
import { vex, xml } from './samples';

const IDS = Array.from({ length: 9 }, (_, at) => `CVE-2020-100${at}`);
const each = (write) => IDS.map(write).join('');

/** A file, and lines that change the meaning of those around them. */
const FILES: [IgnoreFormatName, string, string[]][] = [
  ['trivy', each((id) => `# Why\n${id}\n`), ['# CVE-2021-1000', 'CVE-2021-1000']],
  [
    'trivyYaml',
    `vulnerabilities:\n${each((id, at) => (at % 3 ? `  - id: ${id}\n` : `  - statement: a\n    id: ${id}\n`))}`,
    ['secrets:', '  - id: CVE-2021-1000', '    statement: |'],
  ],
  ['osvScanner', each((id) => `[[IgnoredVulns]]\nid = "${id}"\n`), ['[[Other]]', 'a = """\n', '"""']],
  [
    'dependencyCheck',
    xml(each((id) => `\n<suppress>\n<cve>${id}</cve>\n</suppress>\n`)),
    ['<!--', '-->', '<cve>CVE-2021-1000</cve>'],
  ],
  [
    'openVex',
    vex(
      IDS.map((name, at) => ({ vulnerability: { name }, status: at % 4 ? 'not_affected' : 'affected' })),
      1,
    ),
    ['"status": "fixed"', '"status": "affected"'],
  ],
];

describe('reading the ids of a version from those of another', () => {
  for (const [format, original, lines] of FILES) {
    it(`gives what a whole parse gives, for ${format}`, () => {
      const edit = fc.tuple(fc.nat(), fc.nat(3), fc.subarray(lines, { maxLength: 1 }));
      const property = fc.property(fc.array(edit, { maxLength: 2 }), (edits) => {
        const edited = original.split('\n');
        edits.forEach(([at, removed, added]) => edited.splice(at % edited.length, removed, ...added));
        const [before, after] = [original, edited.join('\n')].map((text) => ({ format, text }));
        let whole;
        try {
          whole = indexIds(after);
        } catch {
          return;
        }
        assert.deepEqual(indexIds(after, indexIds(before)), whole);
        assert.deepEqual(indexIds(before, whole), indexIds(before));
      });
      fc.assert(property, { seed: 1, numRuns: 60 });
    });
  }
});
