import type { FileMarks, MarkRequest } from './markTypes';
import type { Packages } from './packages';

// The parsers load with the first of these jobs, not with every thread.
export const dependencyJobs = {
  listPackages: async (files: readonly string[]): Promise<Packages> =>
    (await import('./packages')).listPackages(files),
  placeMarks: async (request: MarkRequest): Promise<FileMarks[]> =>
    (await import('./marks')).placeMarks(request),
};
