import { modelScore } from '../../model/models';
import type { Answer, SourceProblem } from '../../model/answer';
import { isKind } from '../../base/errors';
import type { Intel } from '../../model/intel';
import { type CveRecord } from '../../model/records';
import { SOURCE_NAMES } from '../../model/sources';
import { HOUR } from '../../base/time';
import type { IdSource } from '../feeds/feed';
import { emptyRecord } from '../feeds/record';
import type { RequestLimiter } from '../../platform/http/requestLimiter';
import { type Copy, copyConfirmedAt } from '../copy/store/copy';
import type { CachedSource } from './cachedSource';
import type { SourceReading } from './reading';
import type { CveSources } from './sources';
import { ReceivedRecordSchema, toWireRecord } from '../../wire/records';

/** The part of the cache that holds a service's records. */
export function serviceNamespace(url: string): string {
  return `service ${url.replace(/\/+$/, '')}`;
}

export interface ServiceRecords {
  readonly url: string;
  readonly records: CachedSource<CveRecord>;
}

export function serviceRecords(
  { url, intel }: { url: string; intel: Intel },
  { sources, limiter, signal }: { sources: CveSources; limiter: RequestLimiter; signal: AbortSignal },
): ServiceRecords {
  return { url, records: sources.createFrom(serviceSource(intel, limiter, signal), serviceNamespace(url)) };
}

function serviceSource(service: Intel, limiter: RequestLimiter, signal: AbortSignal): IdSource<CveRecord> {
  return {
    name: 'service',
    ttlMs: HOUR,
    schema: ReceivedRecordSchema,
    toStored: toWireRecord,
    async fetch({ ids: [id], priority }) {
      const request = (): Promise<CveRecord | undefined> =>
        service.cve(id, { signal }).catch((error: unknown) => {
          if (!isKind(error, 'not-found')) {
            throw error;
          }
          return undefined;
        });
      const record = await limiter.run('service', priority, request, id);
      return { values: new Map(record ? [[id, record]] : []) };
    },
  };
}

/** The record of `id` as the service last gave it, singly or in the offline copy. */
export function readServiceRecord(
  id: string,
  reading: SourceReading,
  { url, records }: ServiceRecords,
  copy: Copy,
): CveRecord {
  const info = copy.info();
  const copied = copy.get(id);
  const isOwnCopy = copied && info && serviceNamespace(info.source) === serviceNamespace(url);
  const timing = reading.depth === 'aliases' ? undefined : 'wait';
  const { value, time = copied && info?.asOf } = reading.use(
    records,
    id,
    timing,
    isOwnCopy ? info.asOf : undefined,
    copied && info && copyConfirmedAt(info),
  );
  const record = value === undefined ? copied : value;
  if (copied && record === copied) {
    reading.copySource = info?.source;
  }
  if (record) {
    // A reply of today can hold data that the service itself could not renew.
    for (const source of SOURCE_NAMES) {
      reading.noteStale(source, record.staleSources?.[source] ?? Infinity);
    }
    // As with the feeds, a score that was fetched today may have been computed long ago.
    const computedAt = Date.parse(modelScore(record, 'auto')?.computedAt ?? '') || Infinity;
    const asOf = time === undefined ? null : new Date(Math.min(time, computedAt)).toISOString();
    const { state = 'published', asOf: ownDate, missingSources, kev = null } = record;
    return { ...record, state, asOf: ownDate ?? asOf, missingSources: missingSources ?? [], kev };
  }
  const known = record === null;
  return {
    ...emptyRecord(id),
    state: known ? 'not-found' : null,
    missingSources: known ? [] : ['service'],
  };
}

/** A service may be behind the public feeds, so its "not found" does not clear a CVE. */
export function serviceProblems({ records, replacements = [] }: Answer): SourceProblem[] {
  const ids = [...records, ...replacements].filter(({ state }) => state === 'not-found').map(({ id }) => id);
  return ids.length > 0 ? [{ code: 'source-lacks-cve', severity: 'warning', source: 'service', ids }] : [];
}
