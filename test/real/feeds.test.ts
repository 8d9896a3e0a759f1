import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { createGunzip } from 'node:zlib';
import * as v from 'valibot';
import { findIds } from '../../src/core/ids';
import { summaryMarkdown } from '../../src/core/markdown';
import { DEFAULT_SCORING } from '../../src/core/models';
import { CveRecordSchema } from '../../src/core/records';
import { summarize } from '../../src/core/summary';
import { CveListRecordSchema } from '../../src/sources/feeds/cveList';
import { joinFeeds } from '../../src/sources/feeds';
import { NvdRecordSchema } from '../../src/sources/feeds/nvd';
import { render } from '../support/markdown';
import { sharedPath } from '../support/shared';

describe('the real feeds', function () {
  this.timeout(300_000);

  it('finds every spelling', () => {
    const spellings = JSON.parse(fs.readFileSync(sharedPath('data', 'spellings.json'), 'utf8'));
    const found = spellings.map(({ text }) => ({ text, ids: findIds(text).map(({ id }) => id) }));
    assert.deepEqual(found, spellings);
  });

  for (const [file, schema, total] of [
    ['cve-list.jsonl.gz', CveListRecordSchema, 67_131],
    ['nvd.jsonl.gz', NvdRecordSchema, 49_620],
  ] as const) {
    it(`converts every record of ${file}, and its hover has no markup from the record`, async () => {
      let seen = 0;
      const input = fs.createReadStream(sharedPath('data', 'feeds', file)).pipe(createGunzip());
      for await (const line of createInterface({ input })) {
        const described = v.parse(schema, JSON.parse(line));
        const id = described.identifier;
        const record = v.parse(
          CveRecordSchema,
          joinFeeds(described, () => undefined),
        );
        const markdown = summaryMarkdown(summarize({ id, records: [record], problems: [] }, DEFAULT_SCORING));
        // The id is bold, and that is all.
        assert.deepEqual(render(markdown).markup, ['strong_open', 'strong_close'], markdown);
        assert.doesNotMatch(markdown, /\$\(|www\./i);
        seen++;
      }
      assert.equal(seen, total);
    });
  }
});
