import * as v from 'valibot';

/** EPSS has scored this CVE, Log4Shell, every day since 2021. A reply that should have it and doesn't is wrong. */
export const ALWAYS_SCORED_ID = 'CVE-2021-44228';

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
