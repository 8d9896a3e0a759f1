import { Mutex, once } from 'es-toolkit';
import type { JobRunner } from '../../platform/threads/workers';
import type { FindUsage } from '../../scan/host';
import type { usageJobs } from './jobs';

/** The pipeline's port. It loads no code until it is asked. */
export function createUsageFinder(workers: JobRunner<typeof usageJobs>): FindUsage {
  const loadIndex = once(async () => new (await import('./sourceIndex')).SourceIndex(workers));
  const turn = new Mutex();
  return async (snapshot, questions, changed = []) => {
    await turn.acquire();
    try {
      return await (await loadIndex()).find(snapshot, questions, changed);
    } finally {
      turn.release();
    }
  };
}
