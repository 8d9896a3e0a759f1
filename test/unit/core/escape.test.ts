import assert from 'node:assert/strict';
import fc from 'fast-check';
import { escapeMarkdown, oneLine, plainLabel, webUrl } from '../../../src/base/escape';
import { render } from '../../support/markdown';

describe('outside text', () => {
  it('stays the same text in Markdown', () => {
    const piece = fc.constantFrom(
      ...[
        '[a](command:x)',
        '![i](https://example.org/i)',
        '<img src=x>',
        'https://example.org',
        'www.example.org',
        '//example.org',
        'a@example.org',
      ],
      ...[
        '$(flame)',
        '&lt;',
        '1. ',
        '2) ',
        '- ',
        '+ ',
        '---',
        '# ',
        '> ',
        '```',
        '**',
        '_',
        '~~',
        '|',
        '\\',
        '\n',
        ' ',
        'a',
      ],
    );
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        const text = pieces.join('');
        const markdown = escapeMarkdown(text);
        assert.deepEqual(render(markdown), { markup: [], text: oneLine(text) });
        assert.doesNotMatch(markdown, /\$\(|www\./);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  it('makes no icon or link in a label, and no escape sequence in a terminal', () => {
    assert.doesNotMatch(plainLabel('$(bug) [run](command:x) $\u202e(bug)'), /[$\]]\(/);
    assert.equal(oneLine('a\u001b[2J\r\nb\u009b\u202e'), 'a[2J b');
  });

  it('links to web addresses only', () => {
    assert.deepEqual(
      ['HTTPS://example.org', 'javascript:x', 'command:x', 'file:///a', 'x'].map(webUrl).filter(Boolean),
      ['https://example.org/'],
    );
  });
});
