import fs from 'node:fs';
import path from 'node:path';

export function advisoriesFolder(home: string): string {
  return path.join(home, 'advisories');
}

/** Names the file of each ecosystem. Without it there is no advisory database. */
export function advisoriesManifestFile(home: string): string {
  return path.join(advisoriesFolder(home), 'current.json');
}

/** Changes whenever a database does. */
export function advisoriesRevision(home: string): number {
  try {
    return fs.statSync(advisoriesManifestFile(home), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  } catch {
    return 0;
  }
}
