import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { createGunzip } from 'node:zlib';
import * as v from 'valibot';
import { findIds } from '../../src/model/ids';
import { summaryMarkdown } from '../../src/cve/summaryMarkdown';
import { DEFAULT_SCORING } from '../../src/model/models';
import { CveRecordSchema } from '../../src/wire/schemas';
import { summarize } from '../../src/cve/summary';
import { CveListRecordSchema } from '../../src/cve/feeds/cveList';
import { joinFeeds } from '../../src/cve/feeds';
import { NvdRecordSchema } from '../../src/cve/feeds/nvd';
import { render } from '../support/markdown';
import { sharedPath } from '../support/shared';
import { toWireRecord } from '../../src/wire/records';

/** With the answer for the project and the links, that fits the editor of a small laptop. */
const MAX_ROWS = 22;
const COLUMNS = 80;

function rowsOf(markdown: string) {
  return markdown.split(/\n+/).reduce((sum, line) => sum + Math.ceil(render(line).text.length / COLUMNS), 0);
}

describe('the real feeds', function () {
  this.timeout(300_000);

  it('finds every spelling', () => {
    const spellings = JSON.parse(fs.readFileSync(sharedPath('data', 'spellings.json'), 'utf8'));
    const found = spellings.map(({ text }) => ({ text, ids: findIds(text).map(({ id }) => id) }));
    assert.deepEqual(found, spellings);
  });

  for (const [file, schema, total, minWithVersions] of [
    ['cve-list.jsonl.gz', CveListRecordSchema, 67_131, 50_000],
    ['nvd.jsonl.gz', NvdRecordSchema, 49_620, 0],
  ] as const) {
    it(`converts every record of ${file}, and its hover fits a screen and has no markup from the record @slow`, async () => {
      let [seen, withVersions] = [0, 0];
      const input = fs.createReadStream(sharedPath('data', 'feeds', file)).pipe(createGunzip());
      for await (const line of createInterface({ input })) {
        const described = v.parse(schema, JSON.parse(line));
        const id = described.id;
        const record = joinFeeds(described, () => undefined);
        v.parse(CveRecordSchema, toWireRecord(record));
        const summary = summarize({ id, records: [record], problems: [] }, DEFAULT_SCORING);
        const markdown = summaryMarkdown(summary);
        // The id, the title and the labels are bold, and that is all.
        const bold = ['strong_open', 'strong_close'];
        const facts = summary.facts.flatMap((_, at) => (at > 0 ? ['hardbreak', ...bold] : bold));
        const title = summary.lines.includes(summary.title) ? bold : [];
        assert.deepEqual(render(markdown).markup, [...bold, ...title, ...facts], markdown);
        assert.ok(rowsOf(markdown) <= MAX_ROWS, markdown);
        assert.doesNotMatch(summary.facts[0]?.text ?? '', /^n\/a\b|\bundefined$/i, markdown);
        withVersions += Number(record.affected?.some(({ versions }) => versions.length > 0) ?? 0);
        assert.doesNotMatch(markdown, /\$\(|www\./i);
        seen++;
      }
      assert.equal(seen, total);
      assert.ok(withVersions >= minWithVersions, `${withVersions} records have versions`);
    });
  }
});
