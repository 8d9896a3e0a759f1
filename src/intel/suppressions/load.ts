import { LensError } from '../../core/errors';
import type { Problem } from '../../core/problems';
import type { Dating, Undated } from '../../core/suppressions';
import { count } from '../../core/wording';
import type { FormatName } from '../../project/suppressions/kinds';
import type { Entry } from '../../project/suppressions/read';
import type { Workers } from '../workers';
import type { History } from './history';
import type { IgnoreFile } from './ignoreFiles';

export interface DatedEntry extends Entry {
  readonly file: string;
  readonly format: FormatName;
  readonly dating: Dating;
}

/** An ignore file, parsed and dated. It needs no feed, so it holds until the file changes. */
export interface LoadedFile {
  readonly entries: readonly DatedEntry[];
  readonly problems: readonly Problem[];
}

const FULL_HISTORY: Partial<Record<Undated, string>> = {
  shallow: 'this is a shallow clone. Fetch the full history with "git fetch --unshallow"',
  partial: 'this partial clone lacks old versions of the file. Clone without --filter',
};

/** A file that can't be read is a problem, and never stops the others. Any other error is a bug. */
export function unreadable(file: string, error: unknown): LoadedFile {
  if (!(error instanceof LensError)) {
    throw error;
  }
  const line = /^Line (\d+) /.exec(error.message)?.[1];
  return {
    entries: [],
    problems: [
      {
        file,
        line: line ? Number(line) : undefined,
        message: error.message,
        code: 'untyped',
        severity: 'error',
      },
    ],
  };
}

function ownDating({ reviewed, created }: Entry): Dating | undefined {
  return reviewed ? { day: reviewed, by: 'review' } : created ? { day: created, by: 'entry' } : undefined;
}

/** @param askGit Called only if an entry has no date of its own. */
export async function loadIgnoreFile(
  workers: Workers,
  ignoreFile: IgnoreFile,
  askGit: () => Promise<History>,
): Promise<LoadedFile> {
  const { file, format } = ignoreFile;
  const list = await workers.run('readIgnoreList', ignoreFile);
  const history = list.entries.every(ownDating) ? undefined : await askGit();
  const entries = list.entries.map((entry): DatedEntry => {
    const dating = ownDating(entry) ??
      history?.dates.get(entry.id) ?? { day: null, by: history?.otherwise ?? 'no-git' };
    return { ...entry, file, format, dating };
  });

  const problems: { line?: number; message: string }[] = [...list.notes];
  for (const [cause, why] of Object.entries({ ...FULL_HISTORY, 'no-git': history?.problem })) {
    const undated = entries.filter(({ dating }) => dating.by === cause).length;
    if (undated > 0 && why) {
      const message = `${count(undated, 'entry has', 'entries have')} no date, as ${why}.`;
      // The user can mend a clone, so that note has a line to be marked on.
      problems.push({ message, line: cause in FULL_HISTORY ? 1 : undefined });
    }
  }
  if (list.rulesWithoutId > 0) {
    problems.push({ message: `${count(list.rulesWithoutId, 'rule')} with no id can't be reviewed.` });
  }
  return {
    entries,
    problems: problems.map((problem) => ({ ...problem, file, code: 'untyped', severity: 'note' })),
  };
}
