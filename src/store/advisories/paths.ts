import path from 'node:path';

export function advisoriesFolder(home: string): string {
  return path.join(home, 'advisories');
}

/** Names the file of each ecosystem. Without it there is no advisory database. */
export function advisoriesManifestFile(home: string): string {
  return path.join(advisoriesFolder(home), 'current.json');
}
