import type { Log } from '../../base/log';
import { deleteCopy } from '../../cve/copy/remove';
import { dataFolder } from '../../platform/storage/dataFolder';
import { Workers } from '../../platform/threads/workers';
import type { CveData } from '../cveData';
import type { Jobs } from '../../engine/worker';

/** Removes all that the data folder holds of a service. */
export async function eraseService(cveData: CveData, log: Log, url: string): Promise<void> {
  // Not the engine's workers, which end with the next change of the account.
  const workers = new Workers<Jobs>(cveData.workerScript);
  try {
    const onEvent = (message: string): void => log.warn(message);
    await workers.run('eraseServiceRows', { home: dataFolder(), url }, { onEvent });
  } finally {
    await workers.close();
    await deleteCopy(await cveData.engine(), { onlyFrom: url });
  }
}
