/** No search for a project's files enters these. */
export const SKIPPED_FOLDERS: readonly string[] = ['.git', 'node_modules', 'vendor', '.venv'];

/** The names in a path from any system, without the empty ones and `.`. */
export function splitPath(path: string): string[] {
  return path.split(/[\\/]/).filter((segment) => segment !== '' && segment !== '.');
}
