import { readText } from '../../workspace/readFile';
import { findLines } from './find';
import { type FileMentions, MAX_FILE_BYTES, scanForMentions, type ScanInput } from './scan';

export const mentionJobs = {
  scanMentions: (input: ScanInput, emit: (found: FileMentions) => void) => scanForMentions(input, emit),

  mentionLines: async ({ file, id, limit }: { file: string; id: string; limit: number }) =>
    findLines(await readText(file, MAX_FILE_BYTES), id, limit),
};
