import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compareIds, findIds, parseId } from '../../../src/model/ids';

const idsIn = (text) => findIds(text).map(({ id }) => id);

describe('ids in text', () => {
  const cases: [string, string[]][] = [
    ['see cve-2020-1234, please', ['CVE-2020-1234']],
    ['fix_CVE_2020_12345_again', ['CVE-2020-12345']],
    ['CVE\u20142020\u22121234', ['CVE-2020-1234']],
    ['fixesCVE-2020-1234', ['CVE-2020-1234']],
    ['CVE-2020-1234567890123456789', ['CVE-2020-1234567890123456789']],
    ['CVE-2020-12345678901234567890', []],
    ['CVE-2020-1111/2222.', ['CVE-2020-1111', 'CVE-2020-2222']],
    ['CVE-2020-1111/2222/readme', ['CVE-2020-1111']],
    ['CVE-2020-1111/0001-fix.patch', ['CVE-2020-1111']],
    ['/CVE-2020-1111/2222', ['CVE-2020-1111']],
    ['CVE-2020-{1111, 2222,3333}', ['CVE-2020-1111', 'CVE-2020-2222', 'CVE-2020-3333']],
    ['CVE-2020-123 CVE-1850-1234 CVE-2020-NNNN', []],
    ['Ghsa-JFH8-c2jp-5v3q', ['GHSA-jfh8-c2jp-5v3q']],
    ['GHSA-jfh8-c2jp-5v3qq', []],
    ['pysec-2021-7, RUSTSEC-2020-0071 (GO-2022-0969)', ['PYSEC-2021-7', 'RUSTSEC-2020-0071', 'GO-2022-0969']],
    ['cargo-2022-0969 go-2022-01-05 normal-2022-1', []],
  ];
  for (const [text, ids] of cases) {
    it(`finds ${ids.length} in ${text}`, () => assert.deepEqual(idsIn(text), ids));
  }

  it('gives ranges in order, each on the text that it names', () => {
    const piece = fc.constantFrom(
      'CVE-2020-',
      'cve_1999_',
      'GO-2022-',
      'GHSA-',
      'abcd-',
      'ef12',
      '1234',
      '5',
      '/',
      '{',
      ',',
      '}',
      ' ',
      '\n',
      '😀',
    );
    const texts = fc.array(fc.oneof({ weight: 9, arbitrary: piece }, fc.string({ unit: 'binary' })), {
      maxLength: 60,
      size: 'max',
    });
    let found = 0;
    fc.assert(
      fc.property(texts, (pieces) => {
        const text = pieces.join('');
        let previousEnd = 0;
        for (const { id, start, end } of findIds(text)) {
          const spelling = text.slice(start, end).toUpperCase().replaceAll('_', '-').replace('{', '');
          assert.ok(
            start >= previousEnd && spelling && id.toUpperCase().endsWith(spelling),
            `${id} at ${spelling}`,
          );
          assert.equal(parseId(id), id);
          previousEnd = end;
          found++;
        }
      }),
      { seed: 1, numRuns: 1500 },
    );
    assert.ok(found > 500);
  });

  it('names a malformed id', () => {
    assert.throws(() => parseId('CVE-2020-12'), /"CVE-2020-12" is not a CVE id/);
    assert.throws(() => parseId('CVE-2020-1234x'), /not a CVE id/);
  });

  it('orders serials as numbers', () => {
    const ordered = ['CVE-2019-99999', 'CVE-2020-9999', 'CVE-2020-10000'];
    assert.deepEqual(ordered.toReversed().sort(compareIds), ordered);
  });
});
