import { EMPTY_INVENTORY } from '../model/inventory';
import type { FileMarks, MarkRequest } from './markTypes';

// The parsers load with the first such job, not with every thread.
export const dependencyJobs = {
  async placeMarks(request: MarkRequest): Promise<FileMarks[]> {
    const parsedFiles = new (await import('./parsedFiles')).ParsedFiles(request.roots ?? request.files);
    return (await import('./marks')).placeMarks({ parsedFiles, inventory: EMPTY_INVENTORY }, request);
  },
};
