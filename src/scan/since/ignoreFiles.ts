import path from 'node:path';
import { isKind } from '../../base/errors';
import { foldersUpFrom } from '../../workspace/paths';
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
import type { PipelineHost } from '../host';
import type { PipelineOptions } from '../options';
import type { LoadedInputs } from '../steps';
import { isInside } from '../targets';
import type { Snapshot } from './snapshot';

/** The entries of the ignore files in a snapshot. Those of an unchanged file have been reviewed already. */
export async function reviewAt(
  snapshot: Snapshot,
  { options, review }: LoadedInputs,
  host: Pick<PipelineHost, 'reviewCommitted'>,
): Promise<Review> {
  const changed = changedFiles(snapshot, options);
  const configured = configuredAt(snapshot, changed);
  const files = [
    ...new Set([...changed.filter((file) => mayBeIgnoreFile(file)), ...configured.keys()]),
  ].flatMap((file) => readCommitted(snapshot, file, configured.get(file)) ?? []);
  const entries = files.length > 0 ? (await host.reviewCommitted(files, options.scoring)).entries : [];
  const unchanged = review.entries.filter(
    ({ file }) => snapshot.entryOf(file)?.isChanged === false && !configured.has(file),
  );
  return { entries: [...unchanged, ...entries], problems: [] };
}

/** Those below the locations, and those in the folders between a location and its root. */
function changedFiles(snapshot: Snapshot, { locations, roots }: PipelineOptions): string[] {
  const above = locations.flatMap((location) =>
    foldersUpFrom(location.path).filter(
      (folder, index) => index > 0 && roots.some((root) => isInside(root, folder)),
    ),
  );
  const files = [
    ...locations.flatMap((location) => snapshot.changedBelow(location.path, location.exclude)),
    ...above.flatMap((folder) => snapshot.list(folder).map((name) => path.join(folder, name))),
  ];
  return [...new Set(files)].filter((file) => snapshot.entryOf(file)?.isChanged);
}

/** The ignore files that a `trivy.yaml` named then, where either of the two has changed. */
function configuredAt(snapshot: Snapshot, changed: readonly string[]): Map<string, IgnoreFileName> {
  const configured = new Map<string, IgnoreFileName>();
  for (const folder of new Set(changed.flatMap((file) => foldersUpFrom(path.dirname(file))))) {
    const config = path.join(folder, TRIVY_CONFIG);
    const named = ignoreFileNamedIn(config, textAt(snapshot, config) ?? '');
    if (named && [config, named.file].some((file) => snapshot.entryOf(file)?.isChanged)) {
      configured.set(named.file, named);
    }
  }
  return configured;
}

function readCommitted(
  snapshot: Snapshot,
  file: string,
  name?: IgnoreFileName,
): CommittedIgnoreFile | undefined {
  const [text, commit] = [textAt(snapshot, file), snapshot.entryOf(file)?.commit];
  const found = text === undefined ? undefined : asIgnoreFile(file, text, name);
  return found && commit ? { ...found, commit } : undefined;
}

function textAt(snapshot: Snapshot, file: string): string | undefined {
  try {
    return snapshot.read(file, MAX_IGNORE_FILE_BYTES);
  } catch (error) {
    // A file that could not be read suppressed nothing.
    if (isKind(error, 'bad-input', 'limit')) {
      return undefined;
    }
    throw error;
  }
}
