import path from 'node:path';
import envPaths from 'env-paths';

/** The data folder, which every window and the command line share. */
export function dataFolder(): string {
  const chosen = process.env.CVE_LENS_HOME;
  return chosen ? path.resolve(chosen) : envPaths('cve-lens', { suffix: '' }).data;
}
