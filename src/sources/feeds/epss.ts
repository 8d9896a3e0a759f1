import * as v from 'valibot';
import { HOUR } from '../../core/time';
import type { IdFeed } from './feed';

export const EPSS_API = 'https://api.first.org/data/v1/epss';

/** A page has 100 rows, and a list over 2,000 characters is answered with none. */
export const EPSS_BATCH = { size: 100, maxCharacters: 2000 };

const probability = v.pipe(
  v.union([v.pipe(v.string(), v.nonEmpty()), v.number()]),
  v.transform(Number),
  v.minValue(0),
  v.maxValue(1),
);

/** One day's score. The API writes its numbers as strings. */
export const EpssPointSchema = v.object({
  epss: v.pipe(probability, v.number()),
  percentile: v.pipe(probability, v.number()),
  date: v.pipe(v.string(), v.isoDate()),
});

export type EpssPoint = v.InferOutput<typeof EpssPointSchema>;

export const EpssPageSchema = v.object({
  // An error with no rows must not read as "no scores".
  status: v.optional(v.literal('OK')),
  data: v.array(
    v.object({
      cve: v.string(),
      ...EpssPointSchema.entries,
      'time-series': v.nullish(v.array(EpssPointSchema)),
    }),
  ),
});

export const epss: IdFeed<EpssPoint> = {
  name: 'epss',
  ttlMs: 12 * HOUR,
  schema: EpssPointSchema,
  batch: EPSS_BATCH,
  async fetch(client, { ids, priority }) {
    const url = `${EPSS_API}?cve=${ids.join(',')}`;
    const { data } = await client.json({ feed: 'epss', url, priority }, EpssPageSchema);
    return { values: new Map(data.map(({ cve, ...point }) => [cve, point])) };
  },
};
