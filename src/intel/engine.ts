import { EventEmitter, setMaxListeners } from 'node:events';
import type { Advisory, Answer } from '../core/answer';
import type { Connection } from '../core/connection';
import type { Intel } from '../core/intel';
import type { Log } from '../core/log';
import type { CveRecord } from '../core/records';
import { FeedClient } from '../sources/feeds/client';
import { cveList } from '../sources/feeds/cveList';
import { osv } from '../sources/feeds/osv';
import { Gate } from '../sources/gate';
import { type Fetch, Http } from '../sources/http';
import { connectToService } from '../sources/service/client';
import { AdvisoryDatabases } from '../store/advisories/databases';
import { Cache } from '../store/cache';
import { Copy } from '../store/copy/copy';
import { ObservedHistory } from '../store/history';
import { Tables } from '../store/tables';
import { readAdvisory } from './advisories/readAdvisory';
import { dataFolder } from './home';
import type { CachedSource } from './lookUp/cachedSource';
import { readFeedRecord } from './lookUp/feedRecords';
import type { IdLookUp, LookUpOptions } from './lookUp/idLookUp';
import { LookUp } from './lookUp/lookUp';
import { readAnswer } from './lookUp/readAnswer';
import type { Reading } from './lookUp/reading';
import { Refresher } from './lookUp/refresher';
import { readServiceRecord, serviceNamespace, serviceProblems, serviceSource } from './lookUp/serviceRecords';
import { Sources } from './lookUp/sources';
import { Workers } from './workers';

export interface EngineOptions {
  readonly fetch: Fetch;
  readonly log: Log;
  /** The built `worker.js`. */
  readonly workerScript: string;
  /** The shared data folder by default. */
  readonly home?: string;
  readonly offline?: boolean;
  readonly feedMirror?: string;
  /** With it, CVE records come from this service instead of the public feeds. */
  readonly connection?: Connection;
  readonly timeoutMs?: number;
  /** Defaults for every look-up. */
  readonly lookUp?: LookUpOptions;
}

interface EngineEvents {
  /** Newer data about this id is stored, or its request has failed. No id means any. */
  update: [id?: string];
  /** `gate.problems` has changed. */
  problems: [];
}

/** The network, the stores and the workers under one configuration, and the look-up that joins them. */
export class Engine implements IdLookUp {
  readonly events = new EventEmitter<EngineEvents>();
  readonly home: string;
  readonly log: Log;
  readonly offline: boolean;
  /** Aborts when the engine closes. */
  readonly signal: AbortSignal;
  readonly http: Http;
  readonly gate: Gate;
  readonly feeds: FeedClient;
  readonly workers: Workers;
  readonly cache: Cache;
  readonly tables: Tables;
  readonly copy: Copy;
  readonly history: ObservedHistory;
  readonly sources: Sources;
  readonly service:
    { readonly url: string; readonly intel: Intel; readonly records: CachedSource<CveRecord> } | undefined;

  private readonly lifetime = new AbortController();
  private readonly refresher: Refresher;
  private readonly advisories: CachedSource<Advisory>;
  private readonly advisoryDatabases: AdvisoryDatabases;

  /** Opens nothing yet. */
  constructor(private readonly options: EngineOptions) {
    const { fetch, log, offline = false, connection, timeoutMs } = options;
    this.home = options.home ?? dataFolder();
    this.log = log;
    this.offline = offline;
    this.signal = this.lifetime.signal;
    setMaxListeners(0, this.signal);
    this.http = new Http({ fetch, log, offline, timeoutMs, signal: this.signal });
    this.gate = new Gate(this.signal, () => this.events.emit('problems'));
    this.feeds = new FeedClient(this.http, this.gate, options.feedMirror);
    this.workers = new Workers(options.workerScript);
    this.cache = new Cache(this.home, log);
    this.tables = new Tables(this.home, log);
    this.copy = new Copy(this.home, log);
    this.history = new ObservedHistory(this.home, log);
    this.sources = new Sources(this);
    this.advisories = this.sources.create(osv);
    this.advisoryDatabases = new AdvisoryDatabases(this.home, log);
    this.refresher = new Refresher(log, (id) => this.events.emit('update', id));
    if (connection) {
      const intel = connectToService(this.http, connection);
      const records = this.sources.createFrom(
        serviceSource(intel, this.gate, this.signal),
        serviceNamespace(connection.url),
      );
      this.service = { url: connection.url, intel, records };
    }
  }

  /** Answers for canonical ids of any kind, in their order. Each distinct id is asked about once. */
  lookUp(ids: Iterable<string>, options: LookUpOptions = {}): Promise<Map<string, Answer>> {
    const context = {
      refresher: this.refresher,
      offline: this.offline,
      read: (id: string, reading: Reading) => this.read(id, reading),
      onAnswers: (answers: readonly Answer[]) => {
        // A service keeps its own history, and listing the cache is not looking at a CVE.
        if (!this.service && !options.storedOnly && options.depth !== 'aliases') {
          this.history.observe(answers.flatMap(({ records }) => records));
        }
      },
    };
    return new LookUp([...new Set(ids)], context, { ...this.options.lookUp, ...options }).run();
  }

  async lookUpOne(id: string, options?: LookUpOptions): Promise<Answer> {
    return (await this.lookUp([id], options)).get(id) ?? { id, records: [], problems: [] };
  }

  /** The CVEs that have been looked up singly, and so can be answered with `storedOnly`. */
  cachedIds(): string[] {
    return this.cache.keys(this.service ? serviceNamespace(this.service.url) : cveList.name);
  }

  /** Makes all that is stored count as expired, and gives the sources that failed another chance. */
  refresh(): void {
    this.sources.expireAll();
    this.retryFailures();
    this.events.emit('update');
  }

  retryFailures(): void {
    this.refresher.forgetFailures();
    this.gate.reset();
  }

  forgetService(url: string): void {
    this.cache.forget(serviceNamespace(url));
  }

  async close(): Promise<void> {
    this.lifetime.abort();
    this.events.removeAllListeners();
    await this.workers.close();
    for (const store of [this.cache, this.tables, this.copy, this.history, this.advisoryDatabases]) {
      store.close();
    }
  }

  private read(id: string, reading: Reading): Answer {
    this.signal.throwIfAborted();
    const record = (cveId: string): CveRecord =>
      this.service
        ? readServiceRecord(cveId, reading, this.service, this.copy)
        : readFeedRecord(cveId, reading, this.sources, this.copy);
    const answer = readAnswer(id, record, () =>
      readAdvisory(id, reading, this.advisories, this.advisoryDatabases),
    );
    return { ...answer, problems: [...reading.problems, ...(this.service ? serviceProblems(answer) : [])] };
  }
}
