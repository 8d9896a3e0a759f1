import { fromVector } from 'ae-cvss-calculator';
import * as v from 'valibot';

/** Far longer than a vector with every metric. */
const MAX_VECTOR_LENGTH = 300;

// For version 4, the library's `base` also counts threat metrics.
const ScoresSchema = v.object({ base: v.number(), baseMetricsOnly: v.optional(v.number()) });

/** The base score of a CVSS 2, 3 or 4 vector. Null if it is not a complete one. */
export function baseScoreOf(vector: string): number | null {
  const parsed = vector.length <= MAX_VECTOR_LENGTH ? fromVector(vector) : undefined;
  const scores = v.safeParse(ScoresSchema, parsed?.isBaseFullyDefined() && parsed.calculateScores());
  return scores.success ? (scores.output.baseMetricsOnly ?? scores.output.base) : null;
}
