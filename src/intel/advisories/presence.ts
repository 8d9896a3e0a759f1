import fs from 'node:fs';
import { advisoriesManifestFile } from '../../store/advisories/paths';
import { dataFolder } from '../home';

/** Opens no database, so activation may call it. True for a damaged one too, which the check then reports. */
export function hasAdvisoryDatabase(home = dataFolder()): boolean {
  return fs.existsSync(advisoriesManifestFile(home));
}
