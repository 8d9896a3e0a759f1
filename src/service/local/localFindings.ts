import type { Answer } from '../../model/answer';
import { isKind, LensError } from '../../base/errors';
import type { Finding, LocatedFinding } from '../../model/findings';
import type { CallOptions } from '../../model/intel';
import type { Scoring } from '../../model/models';
import { describeProblem, isFailure, type Problem } from '../../model/problems';
import { sourcesNeededBy } from '../../query/facts';
import { parseFindingQuery } from '../../query/parse';
import type { CveRecord } from '../../model/records';
import { assess } from '../../model/verdict';
import { filterFindings } from '../../scan/filter';
import { rateFindings } from '../../scan/rate';
import { serviceFinding } from '../../scan/serviceFindings';
import type { TeamData } from './dataFolder';
import type { Records } from './records';

interface Scored {
  readonly finding: Finding;
  readonly records: CveRecord[];
}

/** Gives the findings as they are now, and says with `onNotice` if some could not be read. */
export type FindingsLoader = (options: CallOptions) => Promise<readonly LocatedFinding[]>;

/** The findings of a data folder and of scanner reports, scored by their CVEs. */
export class LocalFindings {
  constructor(
    private readonly records: Records,
    private readonly data: TeamData,
    private readonly load: FindingsLoader | undefined,
  ) {}

  async get(id: string, options: CallOptions): Promise<Scored> {
    const entries = await this.all(options);
    const found = entries.find((finding) => finding.id.toLowerCase() === id.toLowerCase());
    if (!found) {
      throw new LensError('not-found', 'There is no such finding.');
    }
    return scored(found, await this.answersFor([found], options));
  }

  /** Worst first. */
  async search(text: string, scoring: Scoring, options: CallOptions): Promise<Finding[]> {
    const query = parseQuery(text);
    const notices: Problem[] = [];
    const entries = await this.all({ ...options, onNotice: (notice) => notices.push(notice) });
    if (entries.length === 0 && notices.length > 0) {
      // An empty list would read as a clean scan.
      throw new LensError('unreachable', notices.map(describeProblem).join(' '));
    }
    const answers = await this.answersFor(entries, options);
    const answerFor = (id: string): Answer | undefined => answers.get(id);
    const { findings, problems } = rateFindings(entries, answerFor, scoring);
    const matches = filterFindings(findings, query, { answerFor, scoring });
    // A client rates what it gets. It can't know what the query left out on old or missing data.
    const severity = matches.length < findings.length ? 'warning' : 'note';
    const records = [...answers.values()].flatMap((answer) => answer.records);
    if (!records.every((record) => assess(record, scoring).exploitationChecked)) {
      notices.push({ code: 'exploitation-unchecked', severity });
    }
    const queried = severity === 'warning' ? sourcesNeededBy(query) : [];
    notices.push(
      ...problems.filter((each) => isFailure(each) && each.source && queried.includes(each.source)),
    );
    notices.forEach((notice) => options.onNotice?.(notice));
    return matches.map((finding) => scored(finding, answers).finding);
  }

  private async all(options: CallOptions): Promise<LocatedFinding[]> {
    const own = [...this.data.findings.values()].map((finding) => serviceFinding(finding));
    const loaded = (await this.load?.(options)) ?? [];
    return [...own, ...loaded.filter((finding) => !this.data.findings.has(finding.id))];
  }

  private answersFor(
    entries: readonly LocatedFinding[],
    { signal }: CallOptions,
  ): Promise<Map<string, Answer>> {
    return this.records.answers(
      entries.flatMap((finding) => finding.cveIds),
      signal,
    );
  }
}

function scored(finding: Finding, answers: ReadonlyMap<string, Answer>): Scored {
  const records = finding.cveIds.flatMap((id) => answers.get(id)?.records ?? []);
  return {
    finding: { ...finding, scores: { ...highestScores(records), ...finding.scores } },
    records,
  };
}

/** A service calls a bad query an invalid parameter, and so does this source. */
function parseQuery(text: string): ReturnType<typeof parseFindingQuery> {
  try {
    return parseFindingQuery(text);
  } catch (error) {
    throw isKind(error, 'bad-input', 'limit')
      ? new LensError('invalid-parameter', error.message, { cause: error })
      : error;
  }
}

function highestScores(records: readonly CveRecord[]): Record<string, number> {
  const highest = new Map<string, number>();
  for (const [model, each] of records.flatMap(({ scores }) => Object.entries(scores ?? {}))) {
    if (each?.score != null) {
      highest.set(model, Math.max(each.score, highest.get(model) ?? 0));
    }
  }
  return Object.fromEntries(highest);
}
