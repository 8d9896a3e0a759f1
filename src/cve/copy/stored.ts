import { DAY } from '../../base/time';
import type { StaleSources } from '../../model/sources';
import type { CveRecord } from '../../model/records';
import { recordState } from '../../model/verdict';
import { cveList } from '../feeds/cveList';
import { copyConfirmedAt, type CopyInfo } from './store/copy';
import { serviceNamespace } from '../lookUp/serviceRecords';
import type { Cache } from '../../platform/storage/cache';
import type { Copy } from './store/copy';
import type { ConnectedService } from '../lookUp/idLookUp';
import type { IdLookUp } from '../lookUp/idLookUp';

export interface CacheServices extends IdLookUp {
  readonly cache: Cache;
  readonly copy: Copy;
  readonly service: ConnectedService | undefined;
}

/** What stands in for a missing copy: the CVEs that have been looked up. No source is asked. */
export async function cachedRecords(services: CacheServices, signal?: AbortSignal): Promise<CveRecord[]> {
  const ids = services.cache.keys(services.service ? serviceNamespace(services.service.url) : cveList.name);
  const answers = await services.lookUp(ids, { storedOnly: true, signal });
  return [...answers.values()]
    .flatMap(({ records }) => records)
    .filter((record) => recordState(record) !== 'not-found');
}

/** A record of the copy that says its state and age. It is as old as the copy, unless it says it is older. */
export function withProvenance(record: CveRecord, info: CopyInfo): CveRecord {
  const { asOf } = info;
  const { state = 'published', asOf: stated, missingSources, kev = null } = record;
  const date = stated && Date.parse(stated) < asOf ? stated : new Date(asOf).toISOString();
  const staleSources = staleSourcesInCopy(info);
  return { ...record, state, asOf: date, missingSources: missingSources ?? [], staleSources, kev };
}

/** Reading the whole copy asks no source, so a copy that is over a day old shows its date. */
export function staleSourcesInCopy(info: CopyInfo): StaleSources | undefined {
  const confirmedAt = copyConfirmedAt(info);
  return Date.now() - confirmedAt > DAY ? { kev: confirmedAt } : undefined;
}
