import { chunk, isEqual, uniqWith } from 'es-toolkit';
import type { Answer } from '../model/answer';
import { isKind, LensError } from '../base/errors';
import { decidingIds, type LocatedFinding, type RatedFinding } from '../model/findings';
import type { FindingsList } from '../model/findingsList';
import { collect } from '../model/intel';
import type { Problem } from '../model/problems';
import { needsDetails } from '../query/facts';
import { parseFindingQuery } from '../query/parse';
import { mergeSourceProblems } from '../cve/lookUp/sourceProblems';
import { isAnswerPending } from './answers';
import { filterFindings, undecidedNotes } from './filter';
import { mergeFindings } from './merge';
import { type Contribution, NOTHING } from './origins/origin';
import { ServiceOrigin } from './origins/service';
import type { Pipeline } from './pipeline';
import { rateFindings } from './rate';
import { applyIgnoreFiles } from './steps';
import { withServiceFindings } from './serviceFindings';

/** Whole records are large, so few are copied between the threads at once. */
const IDS_PER_LOOK_UP = 200;

interface Matches {
  readonly findings: readonly LocatedFinding[];
  readonly problems: readonly Problem[];
}

/**
 * Runs a query over the project's findings, and passes it to the service as it is. Yields the matches at
 * once, and again as their verdicts arrive. Fails with a `LensError`.
 */
export async function* searchServiceFindings(
  pipeline: Pipeline,
  text: string,
  signal: AbortSignal,
): AsyncGenerator<FindingsList> {
  const hasOwn = (await pipeline.localResult()).findings.some(isOwn);
  const theirs = await searchService(pipeline, text, signal).catch((error: unknown): Contribution => {
    // A service that fails does not hide the project's own findings.
    if (!hasOwn || !(error instanceof LensError)) {
      throw error;
    }
    return {
      ...NOTHING,
      problems: [{ code: 'service-not-searched', severity: 'error', cause: error.message }],
    };
  });
  const ours = await searchOwn(pipeline, text, signal).catch((error: unknown): Matches => {
    // A service has a syntax of its own.
    if (theirs === NOTHING || !isKind(error, 'bad-input', 'limit')) {
      throw error;
    }
    const problem: Problem = { code: 'only-service-searched', severity: 'note', cause: error.message };
    return { findings: [], problems: hasOwn ? [problem] : [] };
  });

  const { answers, loaded } = pipeline;
  const { options, review } = loaded;
  const tracked = mergeFindings(theirs.findings, { base: options.base, aliasesOf: () => undefined });
  const matches = withServiceFindings(ours.findings, applyIgnoreFiles(tracked, review, options));
  const rate = (): ReturnType<typeof rateFindings> =>
    rateFindings(matches, (id) => answers.all.get(id), options.scoring);
  const listOf = (loading: boolean): FindingsList => {
    // What is missing from the whole list is missing from its matches too.
    const { coverage, problems, asOf } = pipeline.result;
    return {
      findings: rate().findings,
      coverage: { ...coverage, ...theirs.coverage },
      problems: uniqWith([...problems, ...theirs.problems, ...ours.problems], isEqual),
      asOf,
      loading,
    };
  };
  for (const ids of chunk(pendingIds(pipeline, rate().findings), IDS_PER_LOOK_UP)) {
    yield listOf(true);
    signal.throwIfAborted();
    await answers.fetch(ids, { depth: 'verdict', isLive: false });
  }
  yield listOf(false);
}

/** The final list of a query's matches, or of all findings if the query is empty. */
export async function matchingFindings(
  pipeline: Pipeline,
  text: string,
  signal = new AbortController().signal,
): Promise<FindingsList> {
  const all = await pipeline.settled();
  const matches = text.trim() ? await collect(searchServiceFindings(pipeline, text, signal)) : [];
  return matches.at(-1) ?? all;
}

function isOwn({ origin }: LocatedFinding): boolean {
  return origin === 'project';
}

function idsIn(findings: readonly LocatedFinding[]): string[] {
  return [...new Set(findings.flatMap(decidingIds))];
}

function pendingIds({ answers }: Pipeline, findings: readonly LocatedFinding[]): string[] {
  return idsIn(findings).filter((id) => isAnswerPending(answers.all.get(id)));
}

async function searchService(pipeline: Pipeline, text: string, signal: AbortSignal): Promise<Contribution> {
  const input = { options: pipeline.loaded.options, files: await pipeline.files, signal };
  return new ServiceOrigin(pipeline.context.host, text).load({ ...input, onPreview: () => undefined });
}

async function searchOwn(pipeline: Pipeline, text: string, signal: AbortSignal): Promise<Matches> {
  const query = parseFindingQuery(text);
  const { answers, context } = pipeline;
  const own = (): RatedFinding[] => pipeline.result.findings.filter(isOwn);
  // A query may ask for a verdict. The second round is for the CVEs that the first found behind other ids.
  for (let round = 0; round < 2; round++) {
    await answers.fetch(pendingIds(pipeline, own()), { depth: 'verdict', isLive: false });
  }
  const detailed = new Map<string, Answer>();
  for (const ids of chunk(needsDetails(query) ? idsIn(own()) : [], IDS_PER_LOOK_UP)) {
    signal.throwIfAborted();
    (await context.host.lookUp(ids, { depth: 'summary' })).forEach((answer) =>
      detailed.set(answer.id, answer),
    );
  }
  const answerFor = (id: string): Answer | undefined => detailed.get(id) ?? answers.all.get(id);
  const problems = [...detailed.values()].flatMap((answer) => answer.problems);
  const { scoring } = pipeline.loaded.options;
  return {
    findings: filterFindings(own(), query, answerFor, scoring),
    problems: [
      ...mergeSourceProblems(problems.filter(({ source }) => source === 'cve-list')),
      ...undecidedNotes(own(), query, answerFor, scoring),
    ],
  };
}
