import { unlessAborted } from '../../base/abort';
import { isKind, LensError } from '../../base/errors';
import type { ScoreHistoryOptions } from '../../model/intel';
import { EPSS_MODELS, epssModelOn } from '../../model/models';
import type { CveRecord, Score, ScoreHistory } from '../../model/records';
import { DAY, formatDay, toDay, toTimestamp } from '../../base/time';
import { FIRST_EPSS_DAY, type PastScores } from '../../cve/pastScores';

export type Point = readonly [model: string, score: Score];

/** EPSS gives these in one reply. */
const RECENT_MS = 30 * DAY;

export function pointsOfRecord({ scores }: CveRecord): Point[] {
  return Object.entries(scores ?? {}).flatMap(([model, score]) => (score ? [[model, score] as const] : []));
}

export function pointsOfHistory({ scores }: ScoreHistory): Point[] {
  return Object.entries(scores ?? {}).flatMap(
    ([model, list]) => list?.map((score): Point => [model, score]) ?? [],
  );
}

/** The points of a model, or of `all`, newest first. Of two for one model and time, the later one is kept. */
export function toScoreHistory(id: string, wanted: string, points: readonly Point[]): ScoreHistory {
  const byModel = new Map<string, Map<string, Score>>();
  if (wanted !== 'all') {
    byModel.set(wanted, new Map());
  }
  for (const [model, score] of points) {
    const time = toTimestamp(score.computedAt);
    if (time && (wanted === 'all' || model === wanted)) {
      byModel.set(model, (byModel.get(model) ?? new Map<string, Score>()).set(time, score));
    }
  }
  const newestFirst = (scores: Map<string, Score>): Score[] =>
    [...scores].sort(([a], [b]) => (a < b ? 1 : -1)).map(([, score]) => score);
  const lists = [...byModel].map(([model, scores]) => [model, newestFirst(scores)] as const);
  return { id, scores: Object.fromEntries(lists) };
}

/** Newest first: the first of each month, and both sides of each change of model. */
function olderDays(published: string | null): string[] {
  const end = formatDay(Date.now() - RECENT_MS);
  const days = new Set(EPSS_MODELS.flatMap(({ since }) => [since, formatDay(Date.parse(since) - DAY)]));
  const month = new Date(`${end.slice(0, 8)}01`);
  for (; formatDay(month.getTime()) > FIRST_EPSS_DAY; month.setUTCMonth(month.getUTCMonth() - 1)) {
    days.add(formatDay(month.getTime()));
  }
  return [...days]
    .filter((day) => day <= end && day >= (published ?? FIRST_EPSS_DAY))
    .sort()
    .reverse();
}

/** Asks EPSS for the points that are not stored yet, one day at a time, and joins them with `known`. */
export async function gatherHistory(
  past: PastScores,
  { id, publishedAt }: CveRecord,
  model: string,
  known: readonly Point[],
  { signal, onPartial, onNotice, onProgress }: ScoreHistoryOptions,
): Promise<ScoreHistory> {
  const soFar = (): ScoreHistory => {
    const stored = past
      .all(id)
      .map(({ model, score, percentile, computedAt }): Point => [model, { score, percentile, computedAt }]);
    return toScoreHistory(id, model, [...stored, ...known]);
  };
  let reported = 0;
  const reportNewPoints = (): void => {
    const history = onPartial && soFar();
    if (history && pointsOfHistory(history).length > reported) {
      reported = pointsOfHistory(history).length;
      onPartial(history);
    }
  };

  // No CVE was scored before the year in its id.
  const days = olderDays(toDay(publishedAt) ?? `${id.slice(4, 8)}-01-01`).filter(
    (day) => model === 'all' || epssModelOn(day) === model,
  );
  try {
    reportNewPoints();
    await unlessAborted(past.fetchRecent(id), signal);
    for (const [done, day] of days.entries()) {
      if (past.on(id, day) === undefined) {
        reportNewPoints();
        onProgress?.({ message: `Fetching EPSS scores for ${day}`, done, total: days.length });
        signal?.throwIfAborted();
        await unlessAborted(past.fetchDay([id], day, 'visible'), signal);
      }
    }
  } catch (error) {
    // Offline, asking again is no use, so a scored CVE has an answer even for a model with no points.
    const isFinal = isKind(error, 'offline') && known.length > 0;
    if (!(error instanceof LensError) || !(isFinal || pointsOfHistory(soFar()).length > 0)) {
      throw error;
    }
    onNotice?.({ code: 'history-incomplete', severity: 'warning', cause: error.message });
  }
  return soFar();
}
