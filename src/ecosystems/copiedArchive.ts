import path from 'node:path';
import type { Entry, Reader } from './dependency';

/**
 * Reads a package's archive by its file name.
 * @param pattern Its groups are the name and the version.
 * @param findPublished The name in the registry. Undefined if the file's name does not tell.
 */
export function archiveReader(
  pattern: RegExp,
  findPublished: (name: string) => string | undefined = (name) => name,
): Reader {
  return (_, { file }) => {
    const [, written, version = null] = pattern.exec(path.basename(file)) ?? [];
    if (!written) {
      return { entries: [], isUnrelated: true };
    }
    const name = findPublished(written);
    const span = { start: 0, end: 0 };
    const entry: Entry = name
      ? { name, version, span, source: 'registry', direct: null }
      : { name: written, version: null, span, source: 'workspace' };
    return { entries: [entry] };
  };
}
