import * as v from 'valibot';
import { LensError } from '../../base/errors';
import { epssModelOn } from '../../model/models';
import { HOUR, toTimestamp } from '../../base/time';
import type { Priority } from '../../platform/http/requestLimiter';
import type { FeedClient } from '../../platform/http/feedClient';
import { errorsById, readEntries } from './entries';
import { epssFile } from './epssFile';
import { ALWAYS_SCORED_ID, type EpssPoint, EpssPointSchema } from './epssPoint';
import { ALWAYS_WAIT, type IdFeed, type RecordPart } from './feed';
import { asListed } from './record';

export { type EpssPoint, EpssPointSchema };

export const EPSS_API = 'https://api.first.org/data/v1/epss';

/** A page has 100 rows, and a list over 2,000 characters is answered with none. One more id must fit. */
export const EPSS_BATCH = { size: 100, maxCharacters: 1980 };

const RowSchema = v.object({
  cve: v.string(),
  ...EpssPointSchema.entries,
  'time-series': v.nullish(v.array(EpssPointSchema)),
});

const RowIdSchema = v.pipe(
  v.object({ cve: v.string() }),
  v.transform(({ cve }) => cve),
);

// An error with no rows must not read as "no scores".
const status = v.optional(v.literal('OK'));

export const EpssPageSchema = v.object({ status, data: v.array(RowSchema) });

export const epss: IdFeed<EpssPoint> & RecordPart<EpssPoint> = {
  name: 'epss',
  ttlMs: 12 * HOUR,
  schema: EpssPointSchema,
  batch: EPSS_BATCH,
  bulk: epssFile,
  timing: ALWAYS_WAIT,
  async fetch(client, { ids, priority }) {
    const { valid, invalid } = readEntries('EPSS', await fetchRows(client, ids, priority), RowSchema);
    if (valid.length > 0 && !valid.some(({ cve }) => cve === ALWAYS_SCORED_ID || ids.includes(cve))) {
      throw new LensError(
        'bad-reply',
        'EPSS sent the scores of other CVEs. Check the feed mirror and the proxy.',
      );
    }
    return {
      values: new Map(valid.map(({ cve, ...point }) => [cve, point])),
      errors: errorsById(invalid, RowIdSchema),
    };
  },
  fill(record, read) {
    const point = read();
    if (!point) {
      return record;
    }
    const date = toTimestamp(point.date);
    const score = { score: point.epss, percentile: point.percentile, computedAt: date };
    return asListed({
      ...record,
      scores: { ...record.scores, [epssModelOn(point.date)]: score },
      asOf: date,
    });
  },
};

/** No rows may mean that none of the ids has a score, or that the API has lost its data. A known id tells which. */
async function fetchRows(client: FeedClient, ids: readonly string[], priority: Priority): Promise<unknown[]> {
  const rowsFor = async (query: string): Promise<unknown[]> => {
    const request = { feed: 'epss', url: `${EPSS_API}?${query}`, priority } as const;
    return (await client.json(request, v.object({ status, data: v.array(v.unknown()) }))).data;
  };
  const rows = await rowsFor(`cve=${ids.join(',')}`);
  if (rows.length > 0) {
    return rows;
  }
  const confirmed = await rowsFor(
    `cve=${[...new Set([...ids, ALWAYS_SCORED_ID])].join(',')}&limit=${ids.length + 1}`,
  );
  if (confirmed.length === 0) {
    throw new LensError(
      'bad-reply',
      'EPSS answered with no scores, even for a CVE that has one. Try again later.',
    );
  }
  return confirmed;
}
