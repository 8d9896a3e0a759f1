import assert from 'node:assert/strict';
import fc from 'fast-check';
import { LensError } from '../../../src/base/errors';
import { MAX_DEPTH } from '../../../src/syntax/errors';
import { parseJson } from '../../../src/syntax/json';
import { MAX_TOML_CHARACTERS, parseToml } from '../../../src/syntax/toml';
import { itemsAt, membersAt, stringAt, textAt } from '../../../src/syntax/tree';
import { elementsAt, parseXml } from '../../../src/syntax/xml';
import { MAX_ALIASED_VALUES, parseYaml } from '../../../src/syntax/yaml';

const slice = (text, { start, end }) => text.slice(start, end);
const nested = (open, close, depth) => open.repeat(depth) + close.repeat(depth);

const FORMATS = {
  JSON: {
    parse: parseJson,
    sample: '{\n // é😀\n "a": {"b": [\n{"id": "x", "v": 1.10}, {"id": "y"},]}}',
    broken: '{\n"a": 1\n"b": 2}',
    deep: (depth) => nested('[', ']', depth),
  },
  YAML: {
    parse: (text) => parseYaml(text)[0],
    sample: '# é😀\n"a":\n  b:\n    - id: \'x\'\n      v: 1.10\n    - {id: y}\n',
    broken: 'a:\n  b: 1\n c: 2\n',
    deep: (depth) => nested('[', ']', depth),
  },
  TOML: {
    parse: parseToml,
    sample: "# é😀\n[[\"a\".b]]\nid = \"x\"\nv = 1.10\n[[a.b]]\nid = '''y'''\n",
    broken: 'a = 1\n\na = 2\n',
    deep: (depth) => `a = ${nested('[', ']', depth)}`,
  },
  XML: {
    parse: parseXml,
    sample:
      '<?xml version="1.0"?>\n<!-- é😀 -->\n<p:a xmlns:p="urn:x">\n<b on="1"> x\n</b><b><![CDATA[<y>]]></b><b/></p:a>',
    broken: '<a>\n<b>\n</a>',
    deep: (depth) => nested('<a>', '</a>', depth),
  },
};

describe('syntax', () => {
  for (const [format, { parse, sample, broken, deep }] of Object.entries(FORMATS)) {
    it(`names the line of an error in ${format}`, () => {
      assert.throws(() => parse(broken), {
        kind: 'bad-input',
        message: RegExp(`^Line 3 is not valid ${format}`),
      });
    });

    it(`limits the nesting of ${format}`, () => {
      assert.ok(parse(deep(MAX_DEPTH - 2)));
      for (const depth of [MAX_DEPTH + 1, 50_000]) {
        assert.throws(() => parse(deep(depth)), { kind: 'limit', message: /200 levels/ });
      }
    });

    it(`gives a tree or a named error for any damage to ${format}`, () => {
      const damage = [
        fc.nat(sample.length),
        fc.nat(9),
        fc.string({ unit: fc.constantFrom(...sample, '*', '&', '\\', '\0') }),
      ];
      const property = fc.property(...damage, (at, cut, insert) => {
        const text = sample.slice(0, at) + insert + sample.slice(at + cut);
        try {
          const { start = 0, end = 0 } = parse(text) ?? {};
          return start >= 0 && start <= end && end <= text.length;
        } catch (error) {
          return error instanceof LensError;
        }
      });
      fc.assert(property, { seed: 1, numRuns: 500 });
    });

    if (format !== 'XML') {
      it(`gives the values of ${format} as written, with their spans`, () => {
        for (const text of [sample, sample.replaceAll('\n', '\r\n')]) {
          const root = parse(text);
          const [first, second] = itemsAt(root, 'a', 'b');
          const texts = [textAt(first, 'id'), textAt(first, 'v'), textAt(second, 'id')];
          assert.deepEqual(
            texts.map(({ value }) => value),
            ['x', '1.10', 'y'],
          );
          assert.deepEqual(
            texts.map((span) => slice(text, span)),
            ['x', '1.10', 'y'],
          );
          assert.equal(slice(text, membersAt(root)[0].keySpan), 'a');
        }
      });
    }
  }

  it('gives XML elements with their namespace, text and spans', () => {
    const text = FORMATS.XML.sample.replaceAll('\n', '\r\n');
    const root = parseXml(text);
    const [first, second, third] = elementsAt(root, 'b');
    assert.deepEqual([root.name, root.namespace, first.attributes.on], ['a', 'urn:x', '1']);
    assert.deepEqual([slice(text, first.content), second.text, slice(text, third)], ['x', '<y>', '<b/>']);
  });

  it('expands no XML entity', () => {
    assert.throws(() => parseXml('<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>'), { kind: 'limit' });
    assert.equal(parseXml('<a>&oslash; &amp;</a>').text, '&oslash; &');
  });

  it('follows YAML aliases and merge keys, in each document', () => {
    const [first, second] = parseYaml('a: &a {x: 1, y: 2}\nb:\n  y: 3\n  <<: *a\nc:\n---\nd: 4');
    const values = [
      stringAt(first, 'b', 'x'),
      stringAt(first, 'b', 'y'),
      stringAt(first, 'c'),
      stringAt(second, 'd'),
    ];
    assert.deepEqual(values, ['1', '3', undefined, '4']);
  });

  it('limits what YAML aliases stand for', () => {
    const aliases = (amount) => `a: &a [${'1,'.repeat(999)}]\nb: [${'*a,'.repeat(amount)}]`;
    assert.ok(parseYaml(aliases(MAX_ALIASED_VALUES / 1000)));
    assert.throws(() => parseYaml(aliases(MAX_ALIASED_VALUES / 1000 + 1)), { kind: 'limit' });
  });

  it('limits the size of TOML', () => {
    assert.throws(() => parseToml(' '.repeat(MAX_TOML_CHARACTERS + 1)), { kind: 'limit', message: /2 MB/ });
  });

  it('tells empty and cut-off JSON apart', () => {
    assert.throws(() => parseJson('\n'), /empty/);
    assert.throws(() => parseJson('{"a": ["b'), /cut off/);
  });
});
