import * as v from 'valibot';
import { cvssVersion, describeMetrics, sourceNames } from '../model/cvss';
import { chooseModel, modelName } from '../model/models';
import type { Change, Cvss, Score } from '../model/records';
import { CvssSchema, ScoreSchema } from '../wire/schemas';
import { toDay, toTimestamp } from '../base/time';
import { formatPercent, formatPercentile, truncate } from '../model/wording';
import { isObject } from '../base/validate';

export interface ChangeLine {
  /** `model` is a jump from one EPSS model to the next, which is not a change in risk. */
  readonly kind: 'up' | 'down' | 'model' | 'exploited' | 'other';
  readonly text: string;
}

export interface ChangeSummary {
  readonly at: string | null;
  readonly lines: readonly ChangeLine[];
}

const MAX_VALUE_LENGTH = 200;
const MAX_LINE_LENGTH = 600;

const CvssListSchema = v.nullish(v.array(CvssSchema), []);
const ScoresSchema = v.nullish(v.record(v.string(), v.nullish(ScoreSchema)), {});

/** An entry of the change history in plain words, without its record. */
export function summarizeChange({ diff, generatedAt }: Change): ChangeSummary {
  const lines = Object.entries(diff ?? {}).flatMap(([key, member]) => memberLines(key, member));
  return {
    at: toTimestamp(generatedAt),
    lines:
      lines.length > 0
        ? lines.map(({ kind, text }) => ({ kind, text: truncate(text, MAX_LINE_LENGTH) }))
        : [{ kind: 'other', text: 'Record updated' }],
  };
}

/** Entries without a date come last. */
export function newestFirst(a: ChangeSummary, b: ChangeSummary): number {
  const [left, right] = [a.at ?? '', b.at ?? ''];
  return left < right ? 1 : left > right ? -1 : 0;
}

function memberLines(key: string, member: unknown): ChangeLine[] {
  if (!isObject(member) || !('old' in member || 'new' in member)) {
    return [{ kind: 'other', text: `${humanize(key)}: ${valueText(member)}` }];
  }
  return knownLines(key, member.old, member.new) ?? [otherLine(key, member.old, member.new)];
}

/** Undefined for a key that has no wording of its own, or whose values are not of the usual shape. */
function knownLines(key: string, before: unknown, after: unknown): ChangeLine[] | undefined {
  switch (key) {
    case 'cvss': {
      const pair = v.safeParse(v.tuple([CvssListSchema, CvssListSchema]), [before, after]);
      return pair.success ? cvssLines(...pair.output) : undefined;
    }
    case 'scores': {
      const pair = v.safeParse(v.tuple([ScoresSchema, ScoresSchema]), [before, after]);
      return pair.success ? scoreLines(scored(pair.output[0]), scored(pair.output[1])) : undefined;
    }
    case 'known_exploited_added_at':
    case 'cisa_kev_added_at':
      return listingLines(before, after);
    default:
      return undefined;
  }
}

function listingLines(before: unknown, after: unknown): ChangeLine[] | undefined {
  const day = typeof after === 'string' ? toDay(after) : null;
  if (before == null && day) {
    return [{ kind: 'exploited', text: `Added to the known-exploited list on ${day}` }];
  }
  return before != null && after == null
    ? [{ kind: 'down', text: 'Removed from the known-exploited list' }]
    : undefined;
}

function direction(before: number | null | undefined, after: number | null | undefined): ChangeLine['kind'] {
  return before == null || after == null || before === after ? 'other' : after > before ? 'up' : 'down';
}

function cvssLines(before: readonly Cvss[], after: readonly Cvss[]): ChangeLine[] {
  const [removed, added] = [new Set(before), new Set(after)];
  const lines: ChangeLine[] = [];
  const sameVersion = (a: Cvss, b: Cvss): boolean => cvssVersion(a) === cvssVersion(b);
  // Entries have no id. They are paired by ever looser likeness, so that a new order is not a change.
  const likenesses: ((a: Cvss, b: Cvss) => boolean)[] = [
    (a, b) => a.score === b.score && a.vector === b.vector && sourcesText(a) === sourcesText(b),
    (a, b) => Boolean(a.sources?.some((source) => b.sources?.includes(source))),
    (a, b) => a.score === b.score && a.vector === b.vector,
    () => true,
  ];
  for (const isAlike of likenesses) {
    for (const now of added) {
      const old = [...removed].find((each) => sameVersion(each, now) && isAlike(each, now));
      if (old) {
        removed.delete(old);
        added.delete(now);
        lines.push(...rescoredLines(old, now));
      }
    }
  }
  const whole = (entry: Cvss, verb: string): ChangeLine => ({
    kind: 'other',
    text: `${cvssName(entry)} ${cvssScore(entry)} ${verb}${sourcesText(entry) && ` (${sourcesText(entry)})`}`,
  });
  return [
    ...lines,
    ...[...added].map((entry) => whole(entry, 'added')),
    ...[...removed].map((entry) => whole(entry, 'removed')),
  ];
}

function rescoredLines(old: Cvss, now: Cvss): ChangeLine[] {
  const metricsOf = (entry: Cvss): Map<string, string> =>
    new Map(describeMetrics(entry).map(({ name, value }) => [name, value]));
  const [before, after] = [metricsOf(old), metricsOf(now)];
  const details = [...after]
    .filter(([name, value]) => before.has(name) && before.get(name) !== value)
    .map(([name, value]) => `${name} ${before.get(name) ?? ''} → ${value}`);
  if (details.length === 0 && (old.vector ?? null) !== (now.vector ?? null)) {
    details.push(`vector ${valueText(old.vector)} → ${valueText(now.vector)}`);
  }
  if (sourcesText(old) !== sourcesText(now)) {
    details.push(`source ${sourcesText(old) || 'none'} → ${sourcesText(now) || 'none'}`);
  }
  const isRescored = cvssScore(old) !== cvssScore(now);
  if (!isRescored && details.length === 0) {
    return [];
  }
  const head = `${cvssName(now)} ${isRescored ? `${cvssScore(old)} → ` : ''}${cvssScore(now)}`;
  const text = details.length > 0 ? `${head}: ${details.join(', ')}` : head;
  return [{ kind: direction(old.score, now.score), text }];
}

function cvssName(entry: Cvss): string {
  return `CVSS ${cvssVersion(entry) ?? ''}`.trim();
}

function cvssScore({ score }: Cvss): string {
  return score?.toFixed(1) ?? 'unscored';
}

function sourcesText(entry: Cvss): string {
  return sourceNames(entry).sort().join(', ');
}

type Scored = Map<string, { score: number; percentile: number | null }>;

function scored(scores: Record<string, Score | null | undefined>): Scored {
  return new Map(
    Object.entries(scores).flatMap(([model, each]) =>
      each?.score == null ? [] : [[model, { score: each.score, percentile: each.percentile ?? null }]],
    ),
  );
}

function newestEpss(scores: Scored): string | undefined {
  return chooseModel(
    [...scores.keys()].filter((model) => model !== 'global'),
    'auto',
  );
}

function scoreLines(before: Scored, after: Scored): ChangeLine[] {
  const [from, to] = [newestEpss(before), newestEpss(after)];
  const outgoing = from !== undefined && to !== undefined && !before.has(to) ? before.get(from) : undefined;
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((model): ChangeLine[] => {
    const [old, now, name] = [before.get(model), after.get(model), modelName(model)];
    if (now && outgoing && from && model === to) {
      const text = `${modelName(from)} ${formatPercent(outgoing.score)} → ${name} ${formatPercent(now.score)}`;
      return [{ kind: 'model', text: `${text}: model change, not a change in risk` }];
    }
    if (!now) {
      const isReplaced = outgoing && model === from;
      return old && !isReplaced
        ? [{ kind: 'other', text: `${name} ${formatPercent(old.score)} removed` }]
        : [];
    }
    if (!old) {
      return [{ kind: 'other', text: `${name} first scored at ${formatPercent(now.score)}` }];
    }
    if (old.score !== now.score) {
      return [{ kind: direction(old.score, now.score), text: `${name} ${moveText(old.score, now.score)}` }];
    }
    const [was, is] = [old, now].map(({ percentile }) => percentile !== null && formatPercentile(percentile));
    return was && is && was !== is
      ? [{ kind: 'other', text: `${name} unchanged at ${formatPercent(now.score)}: ${was} → ${is}` }]
      : [];
  });
}

/** A move too small for the usual rounding gets more digits, so that it never reads "94% → 94%". */
function moveText(before: number, after: number): string {
  const format =
    formatPercent(before) === formatPercent(after)
      ? (score: number): string => `${Number((score * 100).toFixed(4))}%`
      : formatPercent;
  return `${format(before)} → ${format(after)}`;
}

function otherLine(key: string, before: unknown, after: unknown): ChangeLine {
  if (Array.isArray(before) && Array.isArray(after)) {
    const parts = [membersText('added', after, before), membersText('removed', before, after)];
    return { kind: 'other', text: `${humanize(key)}: ${parts.filter(Boolean).join('; ') || 'reordered'}` };
  }
  const [was, is] = [valueText(before), valueText(after)];
  // Long values that differ only past the cut would read as equal.
  return {
    kind: 'other',
    text: was === is ? `${humanize(key)} changed` : `${humanize(key)}: ${was} → ${is}`,
  };
}

function membersText(verb: string, list: readonly unknown[], other: readonly unknown[]): string {
  const known = new Set(other.map((member) => JSON.stringify(member)));
  const members = list.filter((member) => !known.has(JSON.stringify(member)));
  return members.length > 0 ? `${verb} ${valueText(members.map(valueText).join(', '))}` : '';
}

/** A value of any shape, short enough for a line. */
export function valueText(value: unknown): string {
  if (typeof value === 'boolean') {
    return value ? 'yes' : 'no';
  }
  const text = value == null ? 'none' : typeof value === 'string' ? value : JSON.stringify(value);
  return truncate(text, MAX_VALUE_LENGTH);
}

/** A field's name as a label: `attack_vector` gives "Attack vector". */
export function humanize(key: string): string {
  return key.replaceAll('_', ' ').replace(/^[a-z]/, (letter) => letter.toUpperCase());
}
