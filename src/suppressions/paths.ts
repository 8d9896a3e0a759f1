import { uniqBy } from 'es-toolkit';
import PQueue from 'p-queue';
import type { Scoring } from '../model/models';
import { findFiles, type FindOptions, type FoundFile } from '../workspace/findFiles';
import { withinTest } from '../workspace/paths';
import type { JobRunner } from '../platform/threads/workers';
import {
  type CommittedIgnoreFile,
  mayBeIgnoreFile,
  readConfigured,
  readFound,
  readNamed,
  unreadable,
} from './ignoreFiles';
import { type LoadedFile, loadIgnoreFile } from './load';
import { Reviewer, type ReviewSource } from './review';
import type { Review } from './reviewed';
import { configuredIgnoreFiles } from './trivyConfig';
import type { suppressionJobs } from './jobs';

/** Each file that is parsed at the same time starts another thread. */
const FILES_AT_ONCE = 2;

export type PathSource = ReviewSource & { readonly workers: JobRunner<typeof suppressionJobs> };

export interface FilesReview extends Review {
  /** How many ignore files there were, with those that can't be read. */
  readonly filesRead: number;
}

/** Reviews the ignore files in command-line PATHs. */
export async function reviewPaths(
  source: PathSource,
  paths: readonly string[],
  options: Scoring & FindOptions,
): Promise<FilesReview> {
  const { files, problems } = await findFiles(paths, mayBeIgnoreFile, options);
  const review = await reviewFiles(source, files, options);
  return { ...review, problems: [...problems, ...review.problems] };
}

/** Reviews files that a search with `mayBeIgnoreFile` found. A named one must be an ignore file. */
export async function reviewFiles(
  source: PathSource,
  files: readonly FoundFile[],
  options: Scoring & FindOptions,
): Promise<FilesReview> {
  const { workers } = source;
  const configured = await configuredIgnoreFiles(files.map(({ file }) => file));
  const more = [...configured.keys()]
    .filter(withinTest(options.within))
    .map((file) => ({ file, named: false }));
  const load = async ({ file, named }: FoundFile): Promise<LoadedFile | undefined> => {
    try {
      const name = configured.get(file);
      const found = await (name ? readConfigured(name) : named ? readNamed(file) : readFound(file));
      return (
        found &&
        (await loadIgnoreFile(workers, found, () =>
          workers.run('readIgnoreHistory', { file, format: found.format }),
        ))
      );
    } catch (error) {
      return { entries: [], problems: [unreadable(file, error)] };
    }
  };
  const results = await new PQueue({ concurrency: FILES_AT_ONCE }).addAll(
    uniqBy([...files, ...more], ({ file }) => file).map((found) => () => load(found)),
  );
  const loaded = results.flatMap((result) => result ?? []);
  return { ...(await new Reviewer(source).review(loaded, options)), filesRead: loaded.length };
}

/** Reviews earlier versions of ignore files. Each entry is dated by the history up to its file's commit. */
export async function reviewCommitted(
  source: PathSource,
  files: readonly CommittedIgnoreFile[],
  scoring: Scoring,
): Promise<Review> {
  const { workers } = source;
  const load = ({ file, format, home, text, commit }: CommittedIgnoreFile): Promise<LoadedFile> =>
    loadIgnoreFile(workers, { file, format, home, text }, () =>
      workers.run('readIgnoreHistory', { file, format, commit }),
    ).catch((error: unknown) => ({ entries: [], problems: [unreadable(file, error)] }));
  const loaded = await new PQueue({ concurrency: FILES_AT_ONCE }).addAll(
    files.map((each) => () => load(each)),
  );
  return new Reviewer(source).review(loaded, scoring);
}
