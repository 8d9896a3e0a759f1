import path from 'node:path';
import type { MavenHome } from '../readContext';
import { MAX_DEPENDENCY_FILE_BYTES } from '../limits';
import { elementsAt, parseXml } from '../../syntax/xml';
import { LensError } from '../../base/errors';
import { LOCAL_DISK } from '../../workspace/disk';

/** Only the user's own settings count: a repository must not choose which folder may be read. */
export function findMavenHome(home: string): MavenHome {
  const file = path.join(home, '.m2', 'settings.xml');
  try {
    const settings = LOCAL_DISK.read(file, MAX_DEPENDENCY_FILE_BYTES);
    const [chosen] = settings ? elementsAt(parseXml(settings), 'localRepository') : [];
    const folder = chosen?.text
      .replaceAll('${user.home}', () => home)
      .replace(/\$\{env\.(\w+)\}/g, (reference, name: string) => process.env[name] ?? reference);
    return { repository: path.resolve(home, folder || path.join('.m2', 'repository')), settings };
  } catch (error) {
    throw error instanceof LensError
      ? new LensError(error.kind, `Maven's settings in ${file} could not be read. ${error.message}`)
      : error;
  }
}
