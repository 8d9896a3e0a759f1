import path from 'node:path';
import { isInside, foldersUpFrom } from '../../workspace/paths';
import {
  asIgnoreFile,
  type CommittedIgnoreFile,
  type IgnoreFileName,
  MAX_IGNORE_FILE_BYTES,
  mayBeIgnoreFile,
  TRIVY_CONFIG,
} from '../../suppressions/ignoreFiles';
import type { Review } from '../../suppressions/review';
import { ignoreFileNamedIn } from '../../suppressions/trivyConfig';
import type { ScanHost } from '../host';
import type { ScanOptions } from '../options';
import type { Snapshot } from '../snapshot';
import { type MergeBaseFiles, tryRead } from './mergeBaseFiles';
import { withToolFolders } from '../../suppressions/scanners';

/** The entries of the ignore files at the merge base. Those of an unchanged file have been reviewed already. */
export async function reviewAt(
  mergeBase: MergeBaseFiles,
  { options, review }: Snapshot,
  host: Pick<ScanHost, 'reviewCommitted'>,
): Promise<Review> {
  const changed = changedFiles(mergeBase, options);
  const configured = configuredAt(mergeBase, changed);
  const files = [
    ...new Set([...changed.filter((file) => mayBeIgnoreFile(file)), ...configured.keys()]),
  ].flatMap((file) => readCommitted(mergeBase, file, configured.get(file)) ?? []);
  const entries = files.length > 0 ? (await host.reviewCommitted(files, options.scoring)).entries : [];
  const unchanged = review.entries.filter(
    ({ file }) => mergeBase.entryOf(file)?.isChanged === false && !configured.has(file),
  );
  return { entries: [...unchanged, ...entries], problems: [] };
}

/** Those below the locations, and those in the folders between a location and its root. */
function changedFiles(mergeBase: MergeBaseFiles, { locations, roots }: ScanOptions): string[] {
  const above = locations.flatMap((location) =>
    foldersUpFrom(location.path).filter(
      (folder, index) => index > 0 && roots.some((root) => isInside(folder, root)),
    ),
  );
  const files = [
    ...locations.flatMap((location) => mergeBase.changedBelow(location.path, location.exclude)),
    ...above
      .flatMap(withToolFolders)
      .flatMap((folder) => mergeBase.list(folder).map((name) => path.join(folder, name))),
  ];
  return [...new Set(files)].filter((file) => mergeBase.entryOf(file)?.isChanged);
}

/** The ignore files that a `trivy.yaml` named then, where either of the two has changed. */
function configuredAt(mergeBase: MergeBaseFiles, changed: readonly string[]): Map<string, IgnoreFileName> {
  const configured = new Map<string, IgnoreFileName>();
  for (const folder of new Set(changed.flatMap((file) => foldersUpFrom(path.dirname(file))))) {
    const config = path.join(folder, TRIVY_CONFIG);
    const named = ignoreFileNamedIn(config, textAt(mergeBase, config) ?? '');
    if (named && [config, named.file].some((file) => mergeBase.entryOf(file)?.isChanged)) {
      configured.set(named.file, named);
    }
  }
  return configured;
}

function readCommitted(
  mergeBase: MergeBaseFiles,
  file: string,
  name?: IgnoreFileName,
): CommittedIgnoreFile | undefined {
  const [text, commit] = [textAt(mergeBase, file), mergeBase.entryOf(file)?.commit];
  const found = text === undefined ? undefined : asIgnoreFile(file, text, name);
  return found && commit ? { ...found, commit } : undefined;
}

/** A file that could not be read suppressed nothing. */
function textAt(mergeBase: MergeBaseFiles, file: string): string | undefined {
  return tryRead(mergeBase, file, MAX_IGNORE_FILE_BYTES);
}
