import type { Advisory } from '../../model/answer';
import type { OsvAdvisory } from '../../model/advisory';
import type { CachedSource } from './cachedSource';
import type { SourceReading } from './reading';
import { toAdvisory } from '../feeds/osv';

export interface LocalAdvisories {
  /** The advisories with this id or alias, for each database. */
  withId(id: string): readonly { readonly advisories: readonly OsvAdvisory[] }[];
}

/** An id that a local database knows is answered from it, so the ids of its findings are not sent to OSV. */
export function readAdvisory(
  id: string,
  reading: SourceReading,
  osv: CachedSource<Advisory>,
  databases: LocalAdvisories,
): Advisory | null | undefined {
  const found = databases.withId(id).flatMap(({ advisories }) => advisories);
  const own = found.find((advisory) => advisory.id === id);
  const known = own ?? found.find(({ withdrawn }) => !withdrawn);
  return known ? toAdvisory(known, id) : reading.use(osv, id, 'wait').value;
}
