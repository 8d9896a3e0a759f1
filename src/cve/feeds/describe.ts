import * as v from 'valibot';
import { metricsFromVector } from '../../model/cvss';
import type { Cvss } from '../../model/records';

// What the CVE List and NVD write in the same way.

export const TextsSchema = v.optional(
  v.array(v.object({ lang: v.optional(v.string(), ''), value: v.string() })),
  [],
);

export const ReferencesSchema = v.optional(v.array(v.object({ url: v.string() })), []);

export const CvssDataSchema = v.object({
  version: v.optional(v.string()),
  baseScore: v.optional(v.number()),
  vectorString: v.optional(v.string()),
});

/** English in any of its tags (`en`, `en-US`, `eng`), else whatever there is. */
export function inEnglish(texts: v.InferOutput<typeof TextsSchema>): string | null {
  return (texts.find(({ lang }) => /^en/i.test(lang)) ?? texts[0])?.value.trim() ?? null;
}

/** Makes one entry of those on which several parties agree. */
export function toCvssEntries(
  ratings: readonly { data: v.InferOutput<typeof CvssDataSchema>; source: string | undefined }[],
): Cvss[] {
  const entries = new Map<string, Cvss>();
  for (const { data, source } of ratings) {
    const key = `${data.vectorString ?? ''} ${data.baseScore ?? ''}`;
    entries.set(key, {
      version: data.version ?? null,
      score: data.baseScore ?? null,
      vector: data.vectorString ?? null,
      metrics: metricsFromVector(data.vectorString ?? ''),
      sources: [...new Set([...(entries.get(key)?.sources ?? []), ...(source ? [source] : [])])],
    });
  }
  return [...entries.values()];
}

/** Most rejections name the CVE to use instead only in their text. */
export function replacementIn(reason: string | null): string | null {
  const advice = /(?:duplicate of|Consult ?IDs:|please use|in favou?r of)\s*(CVE-\d{4}-\d{4,19})/i;
  return advice.exec(reason ?? '')?.[1]?.toUpperCase() ?? null;
}
