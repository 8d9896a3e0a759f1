import type { FileMarks, MarkRequest } from './markTypes';

// The parsers load with the first such job, not with every thread.
export const dependencyJobs = {
  placeMarks: async (request: MarkRequest): Promise<FileMarks[]> =>
    (await import('./marks')).placeMarks(request),
};
