import fs from 'node:fs';
import path from 'node:path';
import { LensError } from '../../base/errors';
import { ECOSYSTEM_NAMES } from '../../ecosystems';
import type { EcosystemName } from '../../model/findings';

/** A folder in OSV-Scanner's layout, `DIR/osv-scanner/ECOSYSTEM/all.zip`, or its `osv-scanner` itself. */
export function zipIn(folder: string, ecosystem: EcosystemName): string {
  const nested = path.join(folder, 'osv-scanner');
  return path.join(fs.existsSync(nested) ? nested : folder, ecosystem, 'all.zip');
}

/** The wanted ecosystems, or else all that the folder has. */
export function ecosystemsToImport(
  folder: string,
  wanted: readonly EcosystemName[] | undefined,
): readonly EcosystemName[] {
  const present = ECOSYSTEM_NAMES.filter((ecosystem) => fs.existsSync(zipIn(folder, ecosystem)));
  const missing = wanted?.find((ecosystem) => !present.includes(ecosystem));
  if (missing ?? present.length === 0) {
    const expected = path.join(folder, 'osv-scanner', missing ?? 'ECOSYSTEM', 'all.zip');
    throw new LensError('bad-input', `There are no advisories to import: ${expected} does not exist.`);
  }
  return wanted ?? present;
}
