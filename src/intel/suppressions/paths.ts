import PQueue from 'p-queue';
import type { Scoring } from '../../core/models';
import type { Engine } from '../engine';
import { findFiles, type FoundFile } from '../files';
import { mayBeIgnoreFile, readFound, readNamed } from './ignoreFiles';
import { type LoadedFile, loadIgnoreFile, unreadable } from './load';
import { type Review, Reviewer } from './review';

/** Each file that is parsed at the same time starts another thread. */
const FILES_AT_ONCE = 2;

/** Reviews the ignore files that command-line PATHs stand for. */
export async function reviewPaths(
  engine: Engine,
  paths: readonly string[],
  scoring: Scoring,
): Promise<Review & { filesRead: number }> {
  const { workers } = engine;
  const load = async ({ file, named }: FoundFile): Promise<LoadedFile | undefined> => {
    const found = await (named ? readNamed(file) : readFound(file));
    return (
      found &&
      loadIgnoreFile(workers, found, () => workers.run('readIgnoreHistory', { file, format: found.format }))
    );
  };
  const { files, problems } = await findFiles(paths, mayBeIgnoreFile);
  const results = await new PQueue({ concurrency: FILES_AT_ONCE }).addAll(
    files.map((found) => () => load(found).catch((error: unknown) => unreadable(found.file, error))),
  );
  const loaded = results.flatMap((result) => result ?? []);
  const review = await new Reviewer(engine).review(loaded, scoring);
  return { ...review, problems: [...problems, ...review.problems], filesRead: loaded.length };
}
