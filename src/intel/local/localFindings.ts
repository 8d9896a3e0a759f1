import { isKind, LensError } from '../../core/errors';
import type { CallOptions } from '../../core/intel';
import type { Scoring } from '../../core/models';
import { describeProblem, type Problem } from '../../core/problems';
import { matchesFinding } from '../../core/query/match';
import { parseFindingQuery } from '../../core/query/parse';
import type { CveRecord, Finding } from '../../core/records';
import { assessAnswer, isExploitationChecked, worstFirst } from '../../core/verdict';
import type { TeamData } from './dataFolder';
import type { Records } from './records';

interface Entry {
  readonly finding: Finding;
  /** Its ids other than `vendor_issue_id`. */
  readonly aliases: readonly string[];
}

type ScoredEntry = Entry & { readonly records: CveRecord[] };

/** Gives the findings as they are now, and says with `onNotice` if some could not be read. */
export type FindingSupply = (options: CallOptions) => Promise<readonly Entry[]>;

/** The findings of a data folder and of scanner reports, scored by their CVEs. */
export class LocalFindings {
  constructor(
    private readonly records: Records,
    private readonly data: TeamData,
    private readonly supply: FindingSupply | undefined,
  ) {}

  async get(id: string, options: CallOptions): Promise<ScoredEntry> {
    const entries = await this.all(options);
    const matches = entries.filter(({ finding }) => finding.finding_id.toLowerCase() === id.toLowerCase());
    const [found] = await this.scored(matches, options);
    if (!found) {
      throw new LensError('not-found', 'There is no such finding.');
    }
    return found;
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
    const scored = await this.scored(entries, options);
    if (scored.some(({ records }) => !records.every(isExploitationChecked))) {
      notices.push({ code: 'exploitation-unchecked', severity: 'warning' });
    }
    notices.forEach((notice) => options.onNotice?.(notice));
    return scored
      .map((entry) => {
        const { finding, aliases, records } = entry;
        const id = finding.vendor_issue_id ?? '';
        const advisory = { id, aliases: [...aliases], summary: null, withdrawn: false };
        return { ...entry, assessment: assessAnswer({ id, advisory, records, problems: [] }, scoring) };
      })
      .filter((subject) => matchesFinding(query, subject, scoring))
      .sort((a, b) => worstFirst(a.assessment, b.assessment))
      .map(({ finding }) => finding);
  }

  private async all(options: CallOptions): Promise<Entry[]> {
    const own = [...this.data.findings.values()].map((finding) => ({ finding, aliases: [] }));
    const supplied = (await this.supply?.(options)) ?? [];
    return [...own, ...supplied.filter(({ finding }) => !this.data.findings.has(finding.finding_id))];
  }

  private async scored(entries: readonly Entry[], { signal }: CallOptions): Promise<ScoredEntry[]> {
    const ids = entries.flatMap(({ finding }) => finding.cve_identifiers ?? []);
    const byId = await this.records.many(ids, signal);
    return entries.map(({ finding, aliases }) => {
      const records = finding.cve_identifiers?.flatMap((id) => byId.get(id) ?? []) ?? [];
      const scores = { ...highestScores(records), ...finding.scores };
      return { finding: { ...finding, scores }, aliases, records };
    });
  }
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
