import { EventEmitter, setMaxListeners } from 'node:events';
import type { Answer } from '../model/answer';
import type { Connection } from '../service/connection';
import type { Log } from '../base/log';
import { FeedClient } from '../platform/http/feedClient';
import { RequestLimiter } from '../platform/http/requestLimiter';
import { type Fetch, Http } from '../platform/http/http';
import { connectToService } from '../service/client/client';
import { AdvisoryDatabases } from '../advisories/database/databases';
import { Cache } from '../platform/storage/cache';
import { Copy } from '../cve/copy/store/copy';
import { ObservedHistory } from '../cve/history';
import { Tables } from '../cve/lookUp/tables';
import { dataFolder } from '../platform/storage/dataFolder';
import { CveAnswers } from '../cve/lookUp/answers';
import type { ConnectedService, CveEvents, CveLookUp, LookUpOptions } from '../cve/lookUp/idLookUp';
import { serviceRecords } from '../cve/lookUp/serviceRecords';
import { CveSources } from '../cve/lookUp/sources';
import { Workers } from '../platform/threads/workers';
import type { Jobs } from './worker';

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
  /** The age limit, where it is shorter than a source's own expiry. */
  readonly maxAgeDays?: number;
  /** Short work may run on this thread, as no editor waits for it. */
  readonly mayBlock?: boolean;
  /** Defaults for every look-up. */
  readonly lookUp?: LookUpOptions;
}

/**
 * Creates the network, the stores and the workers under one configuration, and closes them. Each subject
 * declares the services that it needs, such as `SearchServices`, and this class has them all.
 */
export class Engine implements CveLookUp {
  readonly events: CveEvents = new EventEmitter();
  readonly home: string;
  readonly log: Log;
  readonly offline: boolean;
  /** Aborts when the engine closes. */
  readonly signal: AbortSignal;
  readonly http: Http;
  readonly limiter: RequestLimiter;
  readonly feeds: FeedClient;
  readonly workers: Workers<Jobs>;
  readonly cache: Cache;
  readonly copy: Copy;
  readonly history: ObservedHistory;
  readonly sources: CveSources;
  readonly service: ConnectedService | undefined;

  private readonly lifetime = new AbortController();
  private readonly answers: CveAnswers;
  private readonly tables: Tables;
  private readonly advisoryDatabases: AdvisoryDatabases;

  /** Opens nothing yet. */
  constructor(private readonly options: EngineOptions) {
    const { fetch, log, offline = false, connection, timeoutMs, mayBlock, maxAgeDays } = options;
    this.home = options.home ?? dataFolder();
    this.log = log;
    this.offline = offline;
    this.signal = this.lifetime.signal;
    setMaxListeners(0, this.signal);
    this.http = new Http({ fetch, log, offline, timeoutMs, signal: this.signal });
    this.limiter = new RequestLimiter(this.signal, () => this.events.emit('problems'));
    this.feeds = new FeedClient(this.http, this.limiter, options.feedMirror);
    this.workers = new Workers(options.workerScript);
    this.cache = new Cache(this.home, log);
    this.tables = new Tables(this.home, log);
    this.copy = new Copy(this.home, log);
    this.history = new ObservedHistory(this.home, log);
    this.advisoryDatabases = new AdvisoryDatabases(this.home, log);
    this.service = connection && { url: connection.url, intel: connectToService(this.http, connection) };
    const {
      home,
      signal,
      limiter,
      feeds,
      workers,
      cache,
      tables,
      copy,
      history,
      advisoryDatabases,
      service,
    } = this;
    const sources = new CveSources({
      home,
      log,
      signal,
      feeds,
      workers,
      cache,
      tables,
      mayBlock,
      maxAgeDays,
    });
    this.sources = sources;
    this.answers = new CveAnswers({
      log,
      offline,
      signal,
      sources,
      copy,
      history,
      advisoryDatabases,
      service: service && serviceRecords(service, { sources, limiter, signal }),
      onDidUpdate: (id) => this.events.emit('update', id),
    });
  }

  lookUp(ids: Iterable<string>, options?: LookUpOptions): Promise<Map<string, Answer>> {
    return this.answers.lookUp(ids, { ...this.options.lookUp, ...options });
  }

  async lookUpOne(id: string, options?: LookUpOptions): Promise<Answer> {
    return (await this.lookUp([id], options)).get(id) ?? { id, records: [], problems: [] };
  }

  /** Makes all that is stored count as expired, and gives the sources that failed another chance. */
  refresh(): void {
    this.sources.expireAll();
    this.retryFailures();
    this.events.emit('update');
  }

  retryFailures(): void {
    this.answers.forgetFailures();
    this.limiter.reset();
  }

  async close(): Promise<void> {
    this.lifetime.abort();
    this.events.removeAllListeners();
    await this.workers.close();
    for (const store of [this.cache, this.tables, this.copy, this.history, this.advisoryDatabases]) {
      store.close();
    }
  }
}
