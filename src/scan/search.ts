import { chunk, isEqual, uniqWith } from 'es-toolkit';
import type { Answer } from '../model/answer';
import { isKind, LensError } from '../base/errors';
import { decidingIds, type LocatedFinding } from '../model/findings';
import type { FindingsList } from '../model/findingsList';
import { collect } from '../model/intel';
import type { Problem } from '../model/problems';
import { needsDetails } from '../query/facts';
import { parseFindingQuery } from '../query/parse';
import { mergeSourceProblems } from '../cve/lookUp/sourceProblems';
import { FindingAnswers } from './answers';
import { filterFindings, requireKnownEcosystems, undecidedNotes } from './filter';
import { mergeFindings } from './merge';
import { type Contribution, NOTHING } from './origins/origin';
import { ServiceOrigin } from './origins/service';
import { rateFindings } from './rate';
import type { Snapshot } from './snapshot';
import { applyIgnoreFiles } from './steps';
import { withServiceFindings } from './serviceFindings';
import { InventoryReader } from '../inventory/inventory';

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
  snapshot: Snapshot,
  text: string,
  signal: AbortSignal,
): AsyncGenerator<FindingsList> {
  const hasOwn = snapshot.findings.some(isOwn);
  const theirs = await searchService(snapshot, text, signal).catch((error: unknown): Contribution => {
    // A service that fails does not hide the project's own findings.
    if (!hasOwn || !(error instanceof LensError)) {
      throw error;
    }
    return {
      ...NOTHING,
      problems: [{ code: 'service-not-searched', severity: 'error', cause: error.message }],
    };
  });
  const ours = await searchOwn(snapshot, text, signal).catch((error: unknown): Matches => {
    // A service has a syntax of its own.
    if (theirs === NOTHING || !isKind(error, 'bad-input', 'limit')) {
      throw error;
    }
    const problem: Problem = { code: 'only-service-searched', severity: 'note', cause: error.message };
    return { findings: [], problems: hasOwn ? [problem] : [] };
  });

  const { ports, options, review } = snapshot;
  const answers = new FindingAnswers(ports.host, undefined, snapshot.answers);
  const tracked = mergeFindings(theirs.findings, { base: options.base, aliasesOf: () => undefined });
  const matches = withServiceFindings(ours.findings, applyIgnoreFiles(tracked, review, options));
  const rate = (): ReturnType<typeof rateFindings> =>
    rateFindings(matches, (id) => answers.all.get(id), options.scoring);
  const listOf = (loading: boolean): FindingsList => {
    // What is missing from the whole list is missing from its matches too.
    const { coverage, problems, asOf } = snapshot;
    return {
      findings: rate().findings,
      coverage: { ...coverage, ...theirs.coverage },
      problems: uniqWith([...problems, ...theirs.problems, ...ours.problems], isEqual),
      asOf,
      loading,
    };
  };
  for (const ids of chunk(answers.pendingIds(rate().findings), IDS_PER_LOOK_UP)) {
    yield listOf(true);
    signal.throwIfAborted();
    await answers.fetch(ids, { depth: 'verdict', isLive: false });
  }
  yield listOf(false);
}

/** The final list of a query's matches, or of all findings if the query is empty. */
export async function matchingFindings(
  snapshot: Snapshot,
  text: string,
  signal = new AbortController().signal,
): Promise<FindingsList> {
  const matches = text.trim() ? await collect(searchServiceFindings(snapshot, text, signal)) : [];
  return matches.at(-1) ?? snapshot;
}

function isOwn({ origin }: LocatedFinding): boolean {
  return origin === 'project';
}

function idsIn(findings: readonly LocatedFinding[]): string[] {
  return [...new Set(findings.flatMap(decidingIds))];
}

function searchService(
  { ports, options, files, parsedFiles }: Snapshot,
  text: string,
  signal: AbortSignal,
): Promise<Contribution> {
  const reader = new InventoryReader(parsedFiles.roots, { scanned: parsedFiles });
  return new ServiceOrigin(ports.host, text).load({
    options,
    files,
    reader,
    signal,
    onPreview: () => undefined,
  });
}

async function searchOwn(snapshot: Snapshot, text: string, signal: AbortSignal): Promise<Matches> {
  const query = parseFindingQuery(text);
  requireKnownEcosystems(query);
  const { ports, answers, options } = snapshot;
  const own = snapshot.findings.filter(isOwn);
  const detailed = new Map<string, Answer>();
  for (const ids of chunk(needsDetails(query) ? idsIn(own) : [], IDS_PER_LOOK_UP)) {
    signal.throwIfAborted();
    (await ports.host.lookUp(ids, { depth: 'summary' })).forEach((answer) => detailed.set(answer.id, answer));
  }
  const answerFor = (id: string): Answer | undefined => detailed.get(id) ?? answers.get(id);
  const problems = [...detailed.values()].flatMap((answer) => answer.problems);
  const facts = { answerFor, scoring: options.scoring, inventory: snapshot.inventory };
  return {
    findings: filterFindings(own, query, facts),
    problems: [
      ...mergeSourceProblems(problems.filter(({ source }) => source === 'cve-list')),
      ...undecidedNotes(own, query, facts),
    ],
  };
}
