import type { CveRecord } from '../../core/records';
import { stateOf } from '../../core/verdict';
import type { Engine } from '../engine';

/** What stands in for a missing copy: the CVEs that have been looked up. No source is asked. */
export async function cachedRecords(engine: Engine, signal?: AbortSignal): Promise<CveRecord[]> {
  const answers = await engine.lookUp(engine.cachedIds(), { storedOnly: true, signal });
  return [...answers.values()]
    .flatMap(({ records }) => records)
    .filter((record) => stateOf(record) !== 'not-found');
}
