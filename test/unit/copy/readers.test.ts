import assert from 'node:assert/strict';
import fc from 'fast-check';
import * as v from 'valibot';
import { LensError } from '../../../src/base/errors';
import { collect } from '../../../src/model/intel';
import { CveRecordSchema } from '../../../src/wire/schemas';
import { readEpssFile } from '../../../src/cve/feeds/epssFile';
import { nvdEntries, readNvdEntry } from '../../../src/cve/feeds/nvdFiles';
import { packLines } from '../../../src/cve/copy/store/pack';
import { quickCheck } from '../../../src/cve/copy/store/quickCheck';

const SEEDED = { seed: 1, numRuns: 300 };

async function* inChunks(bytes: Uint8Array, size: number) {
  for (let start = 0; start < bytes.length; start += size) {
    yield bytes.subarray(start, start + size);
  }
}

describe("the offline copy's readers", () => {
  const key = fc.constantFrom(
    'score',
    'version',
    'metrics',
    'state',
    'missing',
    'vendor',
    'epss_v5',
    'code_repos',
    'x',
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, true, 0.5, 7, 'text', 'rejected'),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 2 }),
    ),
  }));
  const recordLike = fc
    .dictionary(fc.constantFrom(...Object.keys(CveRecordSchema.entries)), value, { maxKeys: 2 })
    .map((members) => ({ identifier: 'CVE-2024-0001', ...members }));

  it('checks a record just as its schema does', () => {
    const check = quickCheck(CveRecordSchema);
    const agrees = (input) => check(input) === v.is(CveRecordSchema, input);

    fc.assert(fc.property(fc.oneof(recordLike, recordLike, value), agrees), { seed: 1, numRuns: 5000 });
  });

  it('packs or names every line of any input', () => {
    const line = fc.oneof(
      recordLike.map((each) => JSON.stringify(each)),
      fc.json(),
      fc.string().map((text) => `x${text}`),
    );

    fc.assert(
      fc.property(fc.array(line), (lines) => {
        const { blocks, badLines, lineCount } = packLines(Buffer.from(lines.join('\n')));
        assert.equal(lineCount, lines.length);
        assert.equal(blocks.flatMap(({ texts }) => texts).length + badLines.length, lines.length);
      }),
      SEEDED,
    );
  });

  it("finds NVD's entries wherever the chunks end, and whatever their strings hold", async () => {
    const entry = fc.record({ cve: fc.jsonValue(), text: fc.string({ unit: fc.constantFrom(...'{}"\\é') }) });

    await fc.assert(
      fc.asyncProperty(
        fc.array(entry, { maxLength: 4 }),
        fc.integer({ min: 1, max: 40 }),
        async (entries, size) => {
          const file = Buffer.from(JSON.stringify({ format: '{"', vulnerabilities: entries }));
          const found = await collect(nvdEntries(inChunks(file, size), Infinity));
          assert.deepEqual(
            found.map(String),
            entries.map((each) => JSON.stringify(each)),
          );
          found.forEach((bytes) => assert.equal(typeof readNvdEntry(bytes), 'string'));
          await assert.rejects(
            collect(nvdEntries(inChunks(file.subarray(0, -1), size), Infinity)),
            LensError,
          );
        },
      ),
      { seed: 1, numRuns: 100 },
    );
  });

  it('refuses an entry of NVD that is over the limit', async () => {
    const file = Buffer.from(`{"vulnerabilities":[{"cve":"${'x'.repeat(200)}`);

    await assert.rejects(collect(nvdEntries(inChunks(file, 16), 100)), { kind: 'limit' });
  });

  it('reads only probabilities from any EPSS file, or refuses it', () => {
    const figure = fc.constantFrom('0.5', '1e-05', '7', '', '-', '1.2.3');
    const row = fc.oneof(
      fc.tuple(figure, figure).map((pair) => `CVE-2024-0001,${pair}`),
      fc.string(),
    );

    fc.assert(
      fc.property(fc.constantFrom('#score_date:2026-01-02T00:00:00Z', ''), fc.array(row), (head, rows) => {
        let point;
        try {
          point = readEpssFile([head, ...rows].join('\r\n')).pointOf('CVE-2024-0001');
        } catch (error) {
          return error instanceof LensError && !(head && rows.includes('CVE-2024-0001,1e-05,0.5'));
        }
        return point.epss > 0 && point.epss <= 1 && point.date === '2026-01-02';
      }),
      SEEDED,
    );
  });
});
