import { EPSS_MODELS, modelName } from '../../model/models';
import type { CveRecord, ScoreHistory } from '../../model/records';
import { DAY, toTimestamp } from '../../base/time';
import { isObject } from '../../base/validate';

export type Measure = 'score' | 'percentile';

/** The scores of one moment, by model. */
export interface TimelineRow {
  readonly time: number;
  readonly values: ReadonlyMap<string, Record<Measure, number | null>>;
}

export interface Timeline {
  readonly models: readonly string[];
  /** Oldest first. */
  readonly rows: readonly TimelineRow[];
}

export interface TimelineMark {
  readonly time: number;
  readonly label: string;
  readonly kind: 'published' | 'exploited' | 'exploit' | 'model';
}

export interface Period {
  readonly from: number;
  readonly to: number;
}

function parsePointTime(date: unknown): number {
  return Date.parse((typeof date === 'string' && toTimestamp(date)) || '');
}

function startOfDay(time: number): number {
  return Math.floor(time / DAY) * DAY;
}

export function toTimeline({ scores }: ScoreHistory): Timeline {
  const series = Object.entries(scores ?? {})
    .map(([model, points]) => ({
      model,
      points: (points ?? [])
        .map(({ computedAt, score, percentile }) => ({
          time: parsePointTime(computedAt),
          score: score ?? null,
          percentile: percentile ?? null,
        }))
        .filter(({ time, score }) => !Number.isNaN(time) && score !== null),
    }))
    .filter(({ points }) => points.length > 0)
    .sort((a, b) => a.model.localeCompare(b.model, 'en', { numeric: true }));
  // Models run at different hours. Their points share a row for the day, unless that would lose some.
  const isDaily = series.every(
    ({ points }) => new Set(points.map(({ time }) => startOfDay(time))).size === points.length,
  );
  const rows = new Map<number, Map<string, Record<Measure, number | null>>>();
  for (const { model, points } of series) {
    for (const { time, ...values } of points) {
      const at = isDaily ? startOfDay(time) : time;
      rows.set(at, (rows.get(at) ?? new Map<string, typeof values>()).set(model, values));
    }
  }
  return {
    models: series.map(({ model }) => model),
    rows: [...rows].map(([time, values]) => ({ time, values })).sort((a, b) => a.time - b.time),
  };
}

/** The events of a CVE's life, and the starts of the EPSS models that started during its history. */
export function timelineMarks(record: CveRecord | undefined, { models, rows }: Timeline): TimelineMark[] {
  const { modules: modules, archive: archive } = record?.exploits ?? {};
  const exploitTimes = [
    ...(modules ?? []).map((module) => module.disclosedOn),
    ...(archive ?? [])
      .flatMap((entry) => (isObject(entry) ? Object.entries(entry) : []))
      .flatMap(([key, value]) => (/date|publish/.test(key) ? [value] : [])),
  ].map(parsePointTime);
  const marks: TimelineMark[] = [
    { kind: 'published', label: 'Published', time: parsePointTime(record?.publishedAt) },
    { kind: 'exploit', label: 'First exploit', time: Math.min(...exploitTimes.filter(Number.isFinite)) },
    { kind: 'exploited', label: 'Added to KEV', time: parsePointTime(record?.knownExploitedAt) },
    ...EPSS_MODELS.filter(
      ({ model, since }) => models.includes(model) && parsePointTime(since) > (rows[0]?.time ?? 0),
    ).map(({ model, since }): TimelineMark => ({
      kind: 'model',
      label: `${modelName(model)} begins`,
      time: parsePointTime(since),
    })),
  ];
  return marks
    .filter(({ time }) => Number.isFinite(time))
    .map((mark) => ({ ...mark, time: startOfDay(mark.time) }))
    .sort((a, b) => a.time - b.time);
}

/** The last `days` of the data. The full range includes nearby marks, but does not stretch to a distant one. */
export function shownPeriod({ rows }: Timeline, marks: readonly TimelineMark[], days: number | null): Period {
  const [first, last] = [rows[0]?.time ?? 0, rows.at(-1)?.time ?? 0];
  if (days !== null) {
    return { from: last - days * DAY, to: last };
  }
  const reach = Math.max((last - first) / 5, 7 * DAY);
  const near = marks.map(({ time }) => time).filter((time) => time >= first - reach && time <= last + reach);
  return { from: Math.min(first, last - 7 * DAY, ...near), to: Math.max(last, ...near) };
}

export function isInPeriod(time: number, { from, to }: Period): boolean {
  return time >= from && time <= to;
}

/** The day, with the time if it is not midnight. */
export function momentText(time: number): string {
  return new Date(time)
    .toISOString()
    .slice(0, time % DAY === 0 ? 10 : 16)
    .replace('T', ' ');
}
