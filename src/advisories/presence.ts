import fs from 'node:fs';
import { advisoriesManifestFile, advisoriesRevision } from './database/paths';
import { dataFolder } from '../platform/storage/dataFolder';
import { watchFile } from '../workspace/watchFile';

/** Opens no database, so activation may call it. True for a damaged one too, which the check then reports. */
export function hasAdvisoryDatabase(home = dataFolder()): boolean {
  return fs.existsSync(advisoriesManifestFile(home));
}

/** Changes whenever a database does. */
export function advisoryDatabaseRevision(): number {
  return advisoriesRevision(dataFolder());
}

/** Tells when any window or command has downloaded, updated or deleted a database. */
export function watchAdvisoryDatabase(onChange: () => void): { dispose(): void } {
  return watchFile(advisoriesManifestFile(dataFolder()), onChange);
}
