import * as v from 'valibot';
import type { Connection } from '../connection';
import { isKind, LensError } from '../../base/errors';
import { oneLine } from '../../base/escape';
import { parseCveId } from '../../model/ids';
import {
  type CallOptions,
  collect,
  type FindingSearchOptions,
  type Intel,
  type ModelOptions,
} from '../../model/intel';
import { SCORING_MODELS } from '../../model/models';
import {
  type Change,
  type CriticalIndicators,
  type CveRecord,
  type MalwareHash,
  type SavedQuery,
  type ScoreHistory,
} from '../../model/records';
import {
  FindingSchema,
  ChangeSchema,
  CriticalIndicatorsSchema,
  MalwareHashSchema,
  SavedQuerySchema,
  ScoreSchema,
} from '../../wire/schemas';
import { MINUTE } from '../../base/time';
import { truncate } from '../../model/wording';
import type { Http } from '../../platform/http/http';
import { downloadBulkFile } from './bulk';
import { streamList, validElement } from './lists';
import { SERVICE, type ServiceReply, type ServiceRequest, Transport } from './transport';
import type { Finding } from '../../model/findings';
import {
  converting,
  fromWireChange,
  fromWireHistory,
  fromWireIndicators,
  fromWireQuery,
  ReceivedRecordSchema,
} from '../../wire/records';
import { fromWireFinding } from '../../wire/finding';

const EPSS_MODELS = SCORING_MODELS.filter((model) => model !== 'global');
const FIRST_FINDINGS = 500;
/** `cve-lens serve` asks EPSS some 70 times for its first history of an old CVE. */
const HISTORY_TIMEOUT_MS = MINUTE;
const PLAN_NOTICE = { code: 'plan-lacks-model', severity: 'note' } as const;

// The lists within these replies are checked element by element, so that a bad one spoils no other.
const HistoryReplySchema = v.looseObject({
  identifier: v.string(),
  scores: v.nullish(v.record(v.string(), v.nullish(v.array(v.unknown())))),
});
const SavedQueriesReplySchema = v.object({ saved_queries: v.nullable(v.array(v.unknown())) });

/** It never throws: a connection that can't be used fails each operation, with the reason. */
export function connectToService(http: Http, connection: Connection): Intel {
  return new ServiceClient(http, new Transport(http, connection));
}

class ServiceClient implements Intel {
  constructor(
    private readonly http: Http,
    private readonly transport: Transport,
  ) {}

  async cve(id: string, options: CallOptions = {}): Promise<CveRecord> {
    const request = aboutCve(id);
    // Look-ups come by the hundred, and the engine's limiter pauses them all at once.
    const { reply } = await this.transport.get({ ...request, callerHandlesRateLimit: true }, options);
    const record = await reply.json(ReceivedRecordSchema);
    if (record.id !== parseCveId(id)) {
      throw new LensError('bad-reply', `${SERVICE} sent ${record.id} when asked for ${id}.`);
    }
    return record;
  }

  async *malware(id: string, options: CallOptions = {}): AsyncGenerator<MalwareHash> {
    yield* this.stream(aboutCve(id, '/malware'), MalwareHashSchema, options);
  }

  async *criticalIndicators(id: string, options: CallOptions = {}): AsyncGenerator<CriticalIndicators> {
    yield* this.stream(
      aboutCve(id, '/critical_indicators'),
      converting(CriticalIndicatorsSchema, fromWireIndicators),
      options,
    );
  }

  async scoreHistory(id: string, model: string, options: CallOptions = {}): Promise<ScoreHistory> {
    try {
      return await this.historyOf(id, model, options);
    } catch (error) {
      if (!isKind(error, 'plan-restricted') || !['global', 'all'].includes(model)) {
        throw error;
      }
    }
    // `all` includes `global`, so a service may refuse that too.
    const histories = await Promise.all(EPSS_MODELS.map((each) => this.historyOf(id, each, options)));
    options.onNotice?.(PLAN_NOTICE);
    return {
      id: parseCveId(id),
      scores: Object.fromEntries(histories.flatMap(({ scores }) => Object.entries(scores ?? {}))),
    };
  }

  async *changeHistory(id: string, options: CallOptions = {}): AsyncGenerator<Change> {
    yield* this.stream(aboutCve(id, '/history'), converting(ChangeSchema, fromWireChange), options);
  }

  allCves(options: CallOptions = {}): AsyncIterable<Uint8Array> {
    return downloadBulkFile(this.http, this.transport, options);
  }

  async finding(id: string, options: CallOptions = {}): Promise<Finding> {
    const { reply } = await this.transport.get(about('finding', '/api/findings', id), options);
    return fromWireFinding(await reply.json(FindingSchema));
  }

  async searchFindings(query: string, options: FindingSearchOptions = {}): Promise<Finding[]> {
    const request = { path: '/api/findings/search', query: { q: query }, subject: 'search for findings' };
    const answer = await this.getScored(request, options);
    const findings: Finding[] = [];
    for await (const finding of streamList(answer, FindingSchema, options, { whole: true })) {
      if (findings.push(fromWireFinding(finding)) === FIRST_FINDINGS) {
        options.onPartial?.([...findings]);
      }
    }
    return findings;
  }

  async findingCves(id: string, options: CallOptions = {}): Promise<CveRecord[]> {
    const answer = await this.transport.get(about('finding', '/api/findings', id, '/cves'), options);
    return collect(streamList(answer, ReceivedRecordSchema, options, { whole: true }));
  }

  async savedQueries(options: CallOptions = {}): Promise<SavedQuery[]> {
    const { reply } = await this.transport.get(
      { path: '/api/saved_queries', subject: 'saved queries' },
      options,
    );
    const { saved_queries: queries } = await reply.json(SavedQueriesReplySchema);
    return validElements(SavedQuerySchema, queries, options).map(fromWireQuery);
  }

  async *runSavedQuery(id: string, options: ModelOptions = {}): AsyncGenerator<CveRecord> {
    const request = { ...about('saved query', '/api/saved_queries', id), jsonLines: true };
    yield* streamList(await this.getScored(request, options), ReceivedRecordSchema, options);
  }

  private async *stream<T>(
    request: ServiceRequest,
    schema: v.GenericSchema<unknown, T>,
    options: CallOptions,
  ): AsyncGenerator<T> {
    yield* streamList(await this.transport.get({ ...request, jsonLines: true }, options), schema, options);
  }

  private async historyOf(id: string, model: string, options: CallOptions): Promise<ScoreHistory> {
    const request = {
      ...aboutCve(id, '/score_history'),
      query: { scoring_model: model },
      timeoutMs: HISTORY_TIMEOUT_MS,
    };
    const history = await (await this.transport.get(request, options)).reply.json(HistoryReplySchema);
    const scores = Object.entries(history.scores ?? {}).map(
      ([key, points]) => [key, validElements(ScoreSchema, points, options)] as const,
    );
    return fromWireHistory({ ...history, scores: Object.fromEntries(scores) });
  }

  /** Asks with the chosen model, or with the newest EPSS model if the plan lacks `global`. */
  private async getScored(request: ServiceRequest, options: ModelOptions): Promise<ServiceReply> {
    const ask = (model: string | undefined): Promise<ServiceReply> =>
      this.transport.get({ ...request, query: { ...request.query, scoring_model: model } }, options);
    try {
      return await ask(options.model === 'auto' ? undefined : options.model);
    } catch (error) {
      if (!isKind(error, 'plan-restricted') || options.model !== 'global') {
        throw error;
      }
    }
    const answer = await ask(EPSS_MODELS.at(-1));
    options.onNotice?.(PLAN_NOTICE);
    return answer;
  }
}

function validElements<T>(
  schema: v.GenericSchema<unknown, T>,
  values: unknown[] | null | undefined,
  options: CallOptions,
): T[] {
  return (values ?? []).flatMap((value, index) => validElement(schema, value, index + 1, options));
}

function aboutCve(id: string, suffix = ''): ServiceRequest {
  return about('CVE', '/api/cves', parseCveId(id), suffix);
}

function about(kind: string, collection: string, id: string, suffix = ''): ServiceRequest {
  // No encoding keeps a URL from reading these as another path.
  if (['', '.', '..'].includes(id)) {
    throw new LensError('bad-input', `"${id}" is not the id of a ${kind}.`);
  }
  return {
    path: `${collection}/${encodeURIComponent(id)}${suffix}`,
    subject: `${kind} "${truncate(oneLine(id), 60)}"`,
  };
}
