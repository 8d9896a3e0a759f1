import { count, formatNumber } from '../../model/wording';
import { LensError } from '../../base/errors';
import type { EcosystemName } from '../../model/findings';
import type { CallOptions } from '../../model/intel';
import type { ManifestEntry } from '../database/manifest';
import { changeDatabases, deleteDatabases, readUnlessDamaged } from '../database/replace';
import { explainStorage } from '../../platform/storage/storageErrors';
import { EcosystemSync, type AdvisorySyncServices } from './ecosystemSync';
import { zipIn } from './importFolder';

export interface AdvisorySyncOptions extends Pick<CallOptions, 'signal' | 'onProgress'> {
  /** A folder in OSV-Scanner's layout to import, instead of downloading. */
  readonly from?: string;
  /** Accepts a database that has lost a large part of its records. */
  readonly allowsLoss?: boolean;
  /** Leaves a database alone that another process has updated since this time. */
  readonly unlessUpdatedAfter?: number;
}

/** OSV keeps even withdrawn records, so a database that loses more than this is not whole. */
const MAX_LOSS = { share: 0.2, records: 10 };

export class LostAdvisoriesError extends LensError {
  /** The loss alone, for a caller that asks the user. */
  readonly loss: string;

  constructor(ecosystem: EcosystemName, before: number, after: number) {
    const loss = `The new advisory database for ${ecosystem} has ${count(after, 'advisory', 'advisories')}, and the current one has ${formatNumber(before)}.`;
    super('bad-input', `${loss} It was refused. To accept it, run "cve-lens sync --advisories" with --yes.`);
    this.loss = loss;
  }
}

export interface SyncedDatabase {
  readonly ecosystem: EcosystemName;
  readonly count: number;
  readonly asOf: number;
  /** False when it was up to date. */
  readonly changed: boolean;
}

/** Downloads, updates or imports the databases of these ecosystems: all of them, or none. Others stay. */
export async function syncAdvisories(
  services: AdvisorySyncServices,
  ecosystems: readonly EcosystemName[],
  { from, allowsLoss, unlessUpdatedAfter = Infinity, onProgress, ...options }: AdvisorySyncOptions = {},
): Promise<SyncedDatabase[]> {
  if (from === undefined && services.offline) {
    throw new LensError(
      'offline',
      'Nothing was downloaded, as CVE Lens is set to work offline. ' +
        'To import OSV\'s zip files, run "cve-lens sync --advisories --from DIR".',
    );
  }
  const signal = AbortSignal.any([services.signal, ...(options.signal ? [options.signal] : [])]);
  const onWait = (): void => onProgress?.({ message: 'Waiting for another download to finish' });
  const synced: SyncedDatabase[] = [];
  try {
    await changeDatabases(services.home, { signal, onWait }, async (current, drafts) => {
      const entries = new Map<string, ManifestEntry>();
      for (const [at, ecosystem] of ecosystems.entries()) {
        const sync = new EcosystemSync(services, ecosystem, drafts, signal, (message, share) =>
          onProgress?.({ message, done: at + share, total: ecosystems.length }),
        );
        const before = current.get(ecosystem);
        if (before && before.asOf > unlessUpdatedAfter && before.asOf <= Date.now()) {
          continue;
        }
        const entry = await (from === undefined
          ? sync.download(before)
          : sync.import(zipIn(from, ecosystem)));
        if (before && !allowsLoss && hasLostRecords(before.count, entry.count)) {
          throw new LostAdvisoriesError(ecosystem, before.count, entry.count);
        }
        entries.set(ecosystem, entry);
        synced.push({
          ecosystem,
          count: entry.count,
          asOf: entry.asOf,
          changed: entry.file !== before?.file,
        });
      }
      return entries;
    });
  } catch (error) {
    signal.throwIfAborted();
    throw explainStorage(error, services.home);
  }
  return synced;
}

function hasLostRecords(before: number, after: number): boolean {
  return before - after > Math.max(before * MAX_LOSS.share, MAX_LOSS.records);
}

export function downloadedEcosystems(home: string): string[] {
  return [...readUnlessDamaged(home).keys()];
}

export function deleteAdvisories(home: string): Promise<void> {
  return deleteDatabases(home).catch((error: unknown) => {
    throw explainStorage(error, home);
  });
}
