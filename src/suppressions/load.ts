import type { Problem } from '../model/problems';
import type { Dating } from '../model/suppressions';
import type { IgnoreEntry } from './read';
import type { JobRunner } from '../platform/threads/workers';
import type { IgnoreHistory } from './history';
import type { IgnoreFile } from './ignoreFiles';
import type { DatedEntry } from './reviewed';
import type { suppressionJobs } from './jobs';

/** An ignore file, parsed and dated. It needs no feed, so it is valid until the file changes. */
export interface LoadedFile {
  readonly entries: readonly DatedEntry[];
  readonly problems: readonly Problem[];
  /** Why git could not be run. */
  readonly gitFailure?: string;
}

function ownDating({ reviewed, created }: IgnoreEntry): Dating | undefined {
  return reviewed ? { day: reviewed, by: 'review' } : created ? { day: created, by: 'entry' } : undefined;
}

/** @param readHistory Called only if an entry has no date of its own. */
export async function loadIgnoreFile(
  workers: JobRunner<typeof suppressionJobs>,
  ignoreFile: IgnoreFile,
  readHistory: () => Promise<IgnoreHistory>,
): Promise<LoadedFile> {
  const parsed = await workers.run('parseIgnoreFile', ignoreFile);
  const history = parsed.entries.every(ownDating) ? undefined : await readHistory();
  const entries = parsed.entries.map((entry): DatedEntry => {
    const dating = ownDating(entry) ??
      history?.dates.get(entry.id) ?? { day: null, by: history?.otherwise ?? 'no-git' };
    return { ...entry, dating };
  });
  return { entries, problems: parsed.problems, gitFailure: history?.problem };
}
