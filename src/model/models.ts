import type { CveRecord } from './records';

/** The models that the API can be asked for by name. */
export const SCORING_MODELS = ['epss_v3', 'epss_v4', 'epss_v5', 'global'] as const;

/** The first day of each EPSS model. Scores jump on these days with no change in risk. */
export const EPSS_MODELS = [
  { model: 'epss_v1', since: '2021-04-14' },
  { model: 'epss_v2', since: '2022-02-04' },
  { model: 'epss_v3', since: '2023-03-07' },
  { model: 'epss_v4', since: '2025-03-17' },
  { model: 'epss_v5', since: '2026-06-15' },
] as const;

/** The settings that decide a verdict. */
export interface Scoring {
  /** A key of `scores`, or `auto`. */
  readonly model: string;
  readonly likelyThreshold: number;
  /** The age limit of stored data, for verdicts and advisories alike. `DEFAULT_MAX_AGE_DAYS` if absent. */
  readonly maxAgeDays?: number;
}

export const DEFAULT_SCORING: Scoring = { model: 'auto', likelyThreshold: 0.1 };

export interface ModelScore {
  readonly model: string;
  readonly score: number;
  readonly percentile: number | null;
  readonly computedAt: string | null;
  /** The Likely threshold, once a verdict has compared the score with it. Rounding must not cross it. */
  readonly threshold?: number;
}

/** The EPSS API names no model, so the score's date decides. */
export function epssModelOn(date: string): string {
  return EPSS_MODELS.findLast(({ since }) => since <= date)?.model ?? 'epss_v1';
}

function epssVersion(model: string): number {
  return Number(/^epss_v(\d+)$/.exec(model)?.[1] ?? 0);
}

/** The model that a setting means, among those that have a score: `auto` is `global`, else the newest EPSS. */
export function chooseModel(available: readonly string[], model: string): string | undefined {
  const wanted = model === 'auto' ? 'global' : model;
  if (available.includes(wanted)) {
    return wanted;
  }
  // A plan without `global`, and the public feeds, fall back to EPSS. Every surface names the model.
  return wanted === 'global'
    ? available.filter(epssVersion).sort((a, b) => epssVersion(b) - epssVersion(a))[0]
    : undefined;
}

export function modelScore(record: Pick<CveRecord, 'scores'>, setting: string): ModelScore | null {
  const scores = record.scores ?? {};
  const model = chooseModel(
    Object.keys(scores).filter((key) => scores[key]?.score != null),
    setting,
  );
  const chosen = model === undefined ? undefined : scores[model];
  return model === undefined || chosen?.score == null
    ? null
    : {
        model,
        score: chosen.score,
        percentile: chosen.percentile ?? null,
        computedAt: chosen.computedAt ?? null,
      };
}

/** The score that a verdict is based on. */
export function decidingScore(record: Pick<CveRecord, 'scores'>, scoring: Scoring): ModelScore | null {
  const score = modelScore(record, scoring.model);
  return score && { ...score, threshold: scoring.likelyThreshold };
}

export function modelName(model: string): string {
  const version = epssVersion(model);
  return version ? `EPSS v${version}` : model === 'global' ? 'Global' : model;
}
