import fs from 'node:fs';
import type { EcosystemName } from '../../model/findings';
import { SECOND } from '../../base/time';
import { readDatabase } from '../database/database';

/** Past this many records, one zip file is faster than a request for each. */
const MAX_CHANGES = 1000;

export interface ChangesRequest {
  readonly home: string;
  readonly ecosystem: EcosystemName;
  /** OSV's `modified_id.csv`. */
  readonly listFile: string;
}

/**
 * The ids that are new, or newer than in the database. Every line is compared, as OSV may publish a record
 * long after its date. Undefined if the whole zip file is needed.
 */
export function findChanges({ home, ecosystem, listFile }: ChangesRequest): string[] | undefined {
  return readDatabase(home, ecosystem, (database) => {
    database.verify();
    const changed: string[] = [];
    let newest = -Infinity;
    for (const [line] of fs.readFileSync(listFile, 'utf8').matchAll(/[^\r\n]+/g)) {
      const [time = '', id] = line.split(',');
      // A few records have no valid date.
      const modified = Date.parse(time) || 0;
      if (!id || changed.length > MAX_CHANGES) {
        return undefined;
      }
      newest = Math.max(newest, modified);
      // The list and the records round their times differently.
      if (modified >= (database.modifiedAt(id) ?? -Infinity) + SECOND) {
        changed.push(id);
      }
    }
    // An empty or outdated list must not read as "nothing changed".
    return newest + SECOND > database.newestChange() ? changed : undefined;
  });
}
