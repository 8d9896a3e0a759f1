import path from 'node:path';

export function copyFolder(home: string): string {
  return path.join(home, 'copy');
}

/** Names the generation that is the copy. Without it there is no copy. */
export function manifestFile(home: string): string {
  return path.join(copyFolder(home), 'current.json');
}
