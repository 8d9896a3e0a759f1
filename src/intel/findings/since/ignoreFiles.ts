import path from 'node:path';
import { isKind } from '../../../core/errors';
import { foldersUpFrom } from '../../paths';
import {
  asIgnoreFile,
  type CommittedIgnoreFile,
  MAX_IGNORE_FILE_BYTES,
  mayBeIgnoreFile,
} from '../../suppressions/ignoreFiles';
import type { Review } from '../../suppressions/review';
import type { PipelineHost } from '../host';
import type { PipelineOptions } from '../options';
import type { Loaded } from '../steps';
import { isInside } from '../targets';
import type { Snapshot } from './snapshot';

/** The entries of the ignore files in a snapshot. Those of an unchanged file have been reviewed already. */
export async function reviewAt(
  snapshot: Snapshot,
  { options, review }: Loaded,
  host: Pick<PipelineHost, 'reviewCommitted'>,
): Promise<Review> {
  const files = changedCandidates(snapshot, options).flatMap((file) => readCommitted(snapshot, file) ?? []);
  const changed = files.length > 0 ? (await host.reviewCommitted(files, options.scoring)).entries : [];
  const unchanged = review.entries.filter(({ file }) => snapshot.entryOf(file)?.isChanged === false);
  return { entries: [...unchanged, ...changed], problems: [] };
}

/** Those below the locations, and those in the folders between a location and its root. */
function changedCandidates(snapshot: Snapshot, { locations, roots }: PipelineOptions): string[] {
  const above = locations.flatMap((location) =>
    foldersUpFrom(location.path).filter(
      (folder, index) => index > 0 && roots.some((root) => isInside(root, folder)),
    ),
  );
  const files = [
    ...locations.flatMap((location) => snapshot.changedBelow(location.path, location.exclude)),
    ...above.flatMap((folder) => snapshot.list(folder).map((name) => path.join(folder, name))),
  ];
  return [...new Set(files)].filter((file) => mayBeIgnoreFile(file) && snapshot.entryOf(file)?.isChanged);
}

function readCommitted(snapshot: Snapshot, file: string): CommittedIgnoreFile | undefined {
  try {
    const found = asIgnoreFile(file, snapshot.read(file, MAX_IGNORE_FILE_BYTES) ?? '');
    const commit = snapshot.entryOf(file)?.commit;
    return found && commit ? { ...found, commit } : undefined;
  } catch (error) {
    // A file that could not be read suppressed nothing.
    if (isKind(error, 'bad-input', 'limit')) {
      return undefined;
    }
    throw error;
  }
}
