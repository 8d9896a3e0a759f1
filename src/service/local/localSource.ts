import { isKind, LensError } from '../../base/errors';
import { isCveId, parseCveId } from '../../model/ids';
import type { CallOptions, Intel, ModelOptions, ScoreHistoryOptions } from '../../model/intel';
import { DEFAULT_SCORING, SCORING_MODELS, type Scoring } from '../../model/models';
import type {
  Change,
  CriticalIndicators,
  CveRecord,
  MalwareHash,
  SavedQuery,
  ScoreHistory,
} from '../../model/records';
import { toTimestamp } from '../../base/time';
import { bulkFile } from '../../cve/copy/export';
import { leftOutSources } from '../../cve/copy/missingSources';
import type { SearchServices } from '../../cve/search';
import { searchCorpus, wholeCorpus } from './corpus';
import { TeamData } from './dataFolder';
import { type FindingsLoader, LocalFindings } from './localFindings';
import { PastScores, type ScoreServices } from '../../cve/pastScores';
import { Records, type RecordServices } from './records';
import { gatherHistory, toScoreHistory, pointsOfHistory, pointsOfRecord } from './scoreHistory';
import type { ObservedHistory } from '../../cve/history';
import type { Finding } from '../../model/findings';

export interface LocalServices extends SearchServices, ScoreServices, RecordServices {
  readonly history: ObservedHistory;
}

export interface LocalOptions {
  readonly data?: TeamData;
  /** Findings besides those of `data`. */
  readonly findings?: FindingsLoader;
  /** For queries. A call may name another model. */
  readonly loadScoring?: () => Promise<Scoring>;
}

/** The eleven operations with no account: the public feeds, this machine's stores, and a team's own files. */
export class LocalSource implements Intel {
  private readonly data: TeamData;
  private readonly loadScoring: () => Promise<Scoring>;
  private readonly records: Records;
  private readonly findings: LocalFindings;
  private readonly past: PastScores;
  private readonly hasGlobalScores: boolean;

  constructor(
    private readonly services: LocalServices,
    {
      data = new TeamData(),
      findings,
      loadScoring = () => Promise.resolve(DEFAULT_SCORING),
    }: LocalOptions = {},
  ) {
    this.data = data;
    this.loadScoring = loadScoring;
    this.records = new Records(services, data);
    this.findings = new LocalFindings(this.records, data, findings);
    this.past = new PastScores(services);
    this.hasGlobalScores = [...data.cves.values(), ...[...data.scoreHistories.values()].flat()].some(
      ({ scores }) => scores?.global,
    );
  }

  async cve(id: string, { signal }: CallOptions = {}): Promise<CveRecord> {
    return this.records.one(requireCveId(id), signal);
  }

  async *malware(id: string, options: CallOptions = {}): AsyncGenerator<MalwareHash> {
    yield* await this.listFor(requireCveId(id), this.data.malware, options);
  }

  async *criticalIndicators(id: string, options: CallOptions = {}): AsyncGenerator<CriticalIndicators> {
    yield* await this.listFor(requireCveId(id), this.data.indicators, options);
  }

  async scoreHistory(text: string, model: string, options: ScoreHistoryOptions = {}): Promise<ScoreHistory> {
    const id = requireCveId(text);
    checkModel(model, [...SCORING_MODELS, 'all']);
    if (model === 'global' && !this.hasGlobalScores) {
      throw new LensError('plan-restricted', 'There are no global scores here. Ask for an EPSS model.');
    }
    const own = this.data.scoreHistories.get(id)?.flatMap(pointsOfHistory) ?? [];
    const record = await this.recordIfKnown(id, own.length > 0, options);
    const known = [...pointsOfRecord(record), ...own];
    return model === 'global' || this.data.cves.has(id)
      ? toScoreHistory(id, model, known)
      : gatherHistory(this.past, record, model, known, options);
  }

  async *changeHistory(text: string, options: CallOptions = {}): AsyncGenerator<Change> {
    const id = requireCveId(text);
    const own = this.data.changes.get(id) ?? [];
    // Looking at the record is what observes a change in it.
    await this.recordIfKnown(id, own.length > 0 || this.services.history.changes(id).length > 0, options);
    const timeOf = (change: Change): string => toTimestamp(change.generatedAt) ?? '';
    yield* [...this.services.history.changes(id), ...own].sort((a, b) => timeOf(b).localeCompare(timeOf(a)));
  }

  allCves(options: CallOptions = {}): AsyncIterable<Uint8Array> {
    this.noteScope(options);
    return bulkFile(wholeCorpus(this.services, this.data, options));
  }

  async finding(id: string, options: CallOptions = {}): Promise<Finding> {
    return (await this.findings.get(id, options)).finding;
  }

  async searchFindings(query: string, options: ModelOptions = {}): Promise<Finding[]> {
    return this.findings.search(query, await this.scoringFor(options), options);
  }

  async findingCves(id: string, options: CallOptions = {}): Promise<CveRecord[]> {
    return (await this.findings.get(id, options)).records;
  }

  savedQueries(): Promise<SavedQuery[]> {
    return Promise.resolve([...this.data.savedQueries.values()]);
  }

  async *runSavedQuery(id: string, options: ModelOptions = {}): AsyncGenerator<CveRecord> {
    const scoring = await this.scoringFor(options);
    const query = this.data.savedQueries.get(id);
    if (!query) {
      throw new LensError('not-found', 'There is no such saved query.');
    }
    this.noteScope(options);
    yield* searchCorpus(this.services, this.data, query.text ?? '', scoring, options.signal);
  }

  private noteScope({ onNotice }: CallOptions): void {
    const copy = this.services.copy.info();
    // Offline, a data folder's records are the whole corpus.
    if (!copy && !(this.services.offline && this.data.cves.size > 0)) {
      onNotice?.({ code: 'server-has-no-copy', severity: 'note' });
    } else if (copy) {
      leftOutSources(copy).forEach((problem) => onNotice?.(problem));
    }
  }

  private async scoringFor(options: ModelOptions): Promise<Scoring> {
    const scoring = await this.loadScoring();
    const { model = scoring.model } = options;
    if (model !== 'auto') {
      checkModel(model, SCORING_MODELS);
    }
    return { ...scoring, model };
  }

  private async listFor<T>(id: string, lists: Map<string, T[]>, options: CallOptions): Promise<T[]> {
    if (!lists.has(id)) {
      await this.recordIfKnown(id, false, options);
    }
    return lists.get(id) ?? [];
  }

  /** For answers that stand without the record. It fails only for a CVE that doesn't exist. */
  private async recordIfKnown(id: string, exists: boolean, { signal }: CallOptions): Promise<CveRecord> {
    try {
      return await this.records.one(id, signal);
    } catch (error) {
      if (isKind(error, 'offline', 'unreachable') || (exists && isKind(error, 'not-found'))) {
        return { id };
      }
      throw error;
    }
  }
}

/** To the API, an id of a year that has no CVEs is unknown, not malformed. */
function requireCveId(text: string): string {
  return isCveId(text) ? text : parseCveId(text);
}

function checkModel(model: string, valid: readonly string[]): void {
  if (!valid.includes(model)) {
    throw new LensError('invalid-parameter', `Invalid scoring_model. Valid values: ${valid.join(', ')}`);
  }
}
