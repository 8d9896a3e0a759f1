import * as v from 'valibot';
import type { Answer } from '../model/answer';
import { describeCopySource } from '../model/copySource';
import { parseCveId } from '../model/ids';
import type { Intel } from '../model/intel';
import { Notices } from '../model/notices';
import { describeProblem } from '../model/problems';
import type { CveRecord, Score, ScoreHistory } from '../model/records';
import { verdictProblems } from '../cve/lookUp/sourceProblems';
import { formatDay, oldestDay, SECOND, toDay } from '../base/time';
import { assessAnswer } from '../model/verdict';
import { count, formatNumber, truncate } from '../model/wording';
import { describeMissingFeeds } from '../cve/copy/describe';
import { findListedPackages } from '../impact/listedPackages';
import { searchCves } from '../cve/search';
import { chooseIntel } from '../service/local/source';
import { firstIds, IDS, LIMIT } from './lists';
import { answerRow } from './rows';
import { tally } from './tally';
import { defineTool, described } from './tool';

const TIMEOUT_MS = 20 * SECOND;
const MAX_MODELS = 8;
const MAX_POINTS = 24;
const POINTS_IN_TEXT = 8;

const ABOUT_HISTORY =
  'A sample of [day, score] for each model. A jump from one model to the next is not a change in risk.';

type Point = [day: string | null, score: number | null];

export const lookUpCve = defineTool({
  title: 'Look Up CVEs',
  description:
    'Look up vulnerabilities by id. For each, returns whether it is known to be exploited, its ' +
    'exploit-likelihood score, CVSS, public exploits, the affected and fixed versions, and a short description.',
  input: v.object({ ids: IDS }),
  async run(input, { engine, scoring, signal }) {
    const { ids, total, more } = firstIds(input.ids);
    const [found, { listed, notes }] = await Promise.all([
      engine.lookUp(ids, {
        depth: 'summary',
        priority: 'asked',
        timeoutMs: TIMEOUT_MS,
        graceMs: SECOND,
        signal,
      }),
      findListedPackages(engine, ids),
    ]);
    const answers = [...found.values()];
    return {
      summary: tally(
        answers.map((answer) => assessAnswer(answer, scoring)),
        'id',
      ),
      coverage: `${formatNumber(ids.length)} of ${count(total, 'id')} looked up. The project was not checked.`,
      isComplete: more === undefined,
      asOf: recordsDate(answers.flatMap(({ records }) => records)),
      problems: [...verdictProblems(answers, scoring), ...notes],
      total,
      rows: answers.map((answer) => answerRow(answer, scoring, listed.get(answer.id))),
      more,
    };
  },
});

export const scoreHistory = defineTool({
  title: 'CVE Score History',
  description:
    'Get the exploit-likelihood (EPSS) score of one CVE over time, per scoring model. ' +
    'A jump between two models is not a change in risk.',
  input: v.object({ id: described(v.string(), 'A CVE id.') }),
  async run(input, { engine, signal }) {
    const id = parseCveId(input.id);
    const notices = new Notices();
    const { scores } = await historySoFar(chooseIntel(engine), id, notices, signal);
    const models = Object.entries(scores ?? {}).slice(0, MAX_MODELS);
    const samples = models.map(
      ([model, points]) => [truncate(model, 20), sample(points ?? [], MAX_POINTS)] as const,
    );
    const days = models
      .flatMap(([, points]) => points?.flatMap((each) => toDay(each.computedAt) ?? []) ?? [])
      .sort();
    const { problems } = notices;
    return {
      summary: days.length > 0 ? `The scores of ${id}. ${ABOUT_HISTORY}` : `No score is known for ${id}.`,
      coverage: `${count(days.length, 'score')} found${days[0] ? `, from ${days[0]} on` : ''}.`,
      isComplete: days.length > 0,
      asOf: days.at(-1) ?? null,
      problems,
      members: {
        id,
        about: ABOUT_HISTORY,
        scores: Object.fromEntries(samples),
        untrusted: { notices: problems.slice(0, 3).map((notice) => truncate(describeProblem(notice), 300)) },
      },
      quoted: models.map(
        ([model, points]) => `${model}: ${JSON.stringify(sample(points ?? [], POINTS_IN_TEXT))}`,
      ),
    };
  },
});

export const searchStoredCves = defineTool({
  title: 'Search CVEs',
  description:
    'Search the CVEs stored on this machine, highest score first. The query is free text and key:value terms, ' +
    'all of which must match, such as "vendor:apache score:>10 published_at:>=2024-01-01 verdict:exploited". ' +
    'Scores in queries run from 0 to 100.',
  input: v.object({ query: described(v.string(), 'The query.'), limit: LIMIT }),
  async run({ query, limit }, { engine, scoring, signal }) {
    const found = await searchCves(engine, query, scoring, { limit, countAll: true, signal });
    const { records, total = records.length, hasMore } = found;
    const copy = found.scope === 'copy' ? engine.copy.info() : undefined;
    const missingFeeds = copy && describeMissingFeeds(copy);
    const searched = copy
      ? 'the offline copy of all CVEs'
      : 'only the cached CVEs, as there is no offline copy';
    const answers = records.map((record): Answer => ({
      id: record.id,
      records: [record],
      problems: [],
    }));
    return {
      summary: `${count(total, 'CVE matches', 'CVEs match')}.`,
      coverage: copy
        ? `Searched the offline copy of ${count(copy.count, 'CVE')} from ${describeCopySource(copy.source)}${missingFeeds ? `, ${missingFeeds}` : ''}.`
        : `Searched ${searched}. To search all, run "cve-lens sync".`,
      isComplete: missingFeeds === '',
      asOf: copy ? formatDay(copy.asOf) : recordsDate(records),
      problems: verdictProblems(answers, scoring),
      members: { searched },
      total,
      rows: answers.map((answer) => answerRow(answer, scoring)),
      more: hasMore
        ? `Only the first ${limit} rows are shown. Add terms to "query", or increase "limit".`
        : undefined,
    };
  },
});

/** EPSS gives one past day for each request, which can take longer than a client waits. */
async function historySoFar(
  intel: Intel,
  id: string,
  { onNotice }: Notices,
  signal: AbortSignal,
): Promise<ScoreHistory> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const partial: ScoreHistory[] = [];
  const onPartial = (history: ScoreHistory): void => void partial.push(history);
  try {
    return await intel.scoreHistory(id, 'all', {
      signal: AbortSignal.any([signal, timeout]),
      onNotice,
      onPartial,
    });
  } catch (error) {
    if (!timeout.aborted) {
      throw error;
    }
    onNotice({ code: 'history-incomplete', severity: 'warning', cause: 'Ask again for the older ones.' });
    return partial.at(-1) ?? { id, scores: {} };
  }
}

function recordsDate(records: readonly CveRecord[]): string | null {
  return oldestDay(records.map((record) => toDay(record.asOf)));
}

/** An even sample of a history, oldest first, with both of its ends. */
function sample(points: readonly Score[], size: number): Point[] {
  const all = points
    .map(({ computedAt, score }): Point => [toDay(computedAt), score ?? null])
    .sort(([a], [b]) => (a ?? '').localeCompare(b ?? ''));
  const step = Math.ceil(all.length / size);
  return all.filter((_, index) => index % step === 0 || index === all.length - 1);
}
