import type { Answer, SourceProblem } from '../../core/answer';
import { isKind } from '../../core/errors';
import type { Intel } from '../../core/intel';
import { type CveRecord, CveRecordSchema } from '../../core/records';
import { HOUR } from '../../core/time';
import { emptyRecord } from '../../sources/feeds/join';
import type { Gate } from '../../sources/gate';
import type { Cache } from '../../store/cache';
import type { Copy } from '../../store/copy/copy';
import { IdSupply } from './idSupply';
import type { Reading } from './reading';

/** The part of the cache that holds a service's records. */
export function serviceNamespace(url: string): string {
  return `service ${url.replace(/\/+$/, '')}`;
}

export function createServiceSupply(
  url: string,
  service: Intel,
  { gate, cache, signal }: { gate: Gate; cache: Cache; signal: AbortSignal },
): IdSupply<CveRecord> {
  return new IdSupply(
    {
      name: 'service',
      namespace: serviceNamespace(url),
      ttlMs: HOUR,
      schema: CveRecordSchema,
      async fetch({ ids: [id], priority }) {
        const record = await gate.run('service', priority, () =>
          service.cve(id, { signal }).catch((error: unknown) => {
            if (!isKind(error, 'not-found')) {
              throw error;
            }
          }),
        );
        return { values: new Map(record ? [[id, record]] : []) };
      },
    },
    cache,
    signal,
  );
}

/** The record of `id` as the service last gave it, singly or in the offline copy. */
export function readServiceRecord(
  id: string,
  reading: Reading,
  { url, supply }: { url: string; supply: IdSupply<CveRecord> },
  copy: Copy,
): CveRecord {
  const info = copy.info();
  const copied = copy.get(id);
  const isOwnCopy = copied && info && serviceNamespace(info.source) === serviceNamespace(url);
  const { value, time = copied && info?.asOf } = reading.use(supply, id, isOwnCopy ? info.asOf : undefined);
  const record = value === undefined ? copied : value;
  const asOf = time === undefined ? null : new Date(time).toISOString();
  if (record) {
    const { state = 'published', as_of: ownDate, missing, kev = null } = record.cve_lens ?? {};
    return { ...record, cve_lens: { state, as_of: ownDate ?? asOf, missing: missing ?? [], kev } };
  }
  const known = record === null;
  return {
    ...emptyRecord(id),
    cve_lens: {
      state: known ? 'not-found' : null,
      as_of: asOf,
      missing: known ? [] : ['service'],
      kev: null,
    },
  };
}

/** A service may be behind the public feeds, so its "not found" does not clear a CVE. */
export function serviceProblems({ records, replacements = [] }: Answer): SourceProblem[] {
  const ids = [...records, ...replacements]
    .filter(({ cve_lens }) => cve_lens?.state === 'not-found')
    .map(({ identifier }) => identifier);
  return ids.length > 0 ? [{ code: 'source-lacks-cve', severity: 'warning', source: 'service', ids }] : [];
}
