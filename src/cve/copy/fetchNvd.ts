import path from 'node:path';
import { isKind } from '../../base/errors';
import type { Problem } from '../../model/problems';
import {
  describeNvdFile,
  MODIFIED,
  MODIFIED_COVERS_MS,
  type NvdFile,
  nvdYears,
  requestNvdFile,
} from '../feeds/nvdFiles';
import type { FeedState } from './store/manifest';
import { saveDownload } from '../../platform/http/download';
import type { SavedNvdFile } from './nvdRecords';
import { DOWNLOAD_SHARE, type SyncRun } from './syncRun';

interface FetchedNvd {
  /** Empty when nothing has changed. */
  readonly files: SavedNvdFile[];
  readonly state: Omit<FeedState, 'etags'>;
  readonly problems: Problem[];
}

/** A `modified` file that shrinks to less than this share of its size counts as reset. */
const MIN_SIZE_SHARE = 0.25;

/** Downloads NVD's recent changes, and the changed years too unless those changes reach back to the last sync. */
export async function fetchNvd(run: SyncRun): Promise<FetchedNvd> {
  const { services, previous, startedAt, signal } = run;
  const known = previous?.feeds;
  const isNew = ({ name, sha256 }: NvdFile): boolean => sha256 !== known?.checksums[name];

  const modified = await describeNvdFile(services.feeds, MODIFIED, signal);
  const isUnread = isNew(modified) || known?.changesFrom === undefined;
  const saved = isUnread ? await download(run, [modified]) : [];
  const changesFrom = saved[0] ? await startOfChanges(run, saved[0]) : (known?.changesFrom ?? null);
  const reachesBackTo = (time: number): boolean => changesFrom !== null && changesFrom <= time;

  // NVD's own dates count too, as a mirror may have been behind.
  const intervals = [
    startedAt - (previous?.syncedAt ?? 0),
    (modified.modifiedAt ?? 0) - (known?.modifiedAt ?? 0),
  ];
  const isRecent =
    known !== undefined && intervals.every((interval) => Math.abs(interval) < MODIFIED_COVERS_MS);
  const isEnough = isRecent && reachesBackTo(known.modifiedAt ?? previous?.syncedAt ?? 0);
  const years = isEnough ? [] : await describeYears(run);
  const yearsAt = Math.max(0, ...years.map(({ modifiedAt }) => modifiedAt ?? 0)) || null;
  const isComplete = isEnough || reachesBackTo(yearsAt ?? startedAt);

  const files = await download(run, years.filter(isNew), DOWNLOAD_SHARE);
  // A year's file is written once a day, so the latest changes always go on top of it.
  if (files.length > 0 || isNew(modified)) {
    files.push(...(saved.length > 0 ? saved : await download(run, [modified])));
  }
  const checksums = Object.fromEntries(files.map(({ name, sha256 }) => [name, sha256]));
  return {
    files,
    state: {
      checksums: { ...known?.checksums, ...checksums },
      modifiedAt: isComplete ? modified.modifiedAt : yearsAt,
      changesFrom,
      changesBytes: modified.bytes,
    },
    problems: isComplete ? [] : [{ code: 'sync-nvd-changes-reset', severity: 'warning', source: 'nvd' }],
  };
}

/** The time of the earliest change in the `modified` file. Null if it is empty, or has lost most of its records. */
async function startOfChanges(
  { services, previous, signal }: SyncRun,
  file: SavedNvdFile,
): Promise<number | null> {
  const hasShrunk = file.bytes < (previous?.feeds?.changesBytes ?? 0) * MIN_SIZE_SHARE;
  return hasShrunk ? null : services.workers.run('earliestNvdChange', file, { signal, hasOwnThread: true });
}

async function describeYears({ services, previous, startedAt, signal }: SyncRun): Promise<NvdFile[]> {
  const names = nvdYears(startedAt);
  const isJanuary = new Date(startedAt).getUTCMonth() === 0;
  const files = await Promise.all(
    names.map((name) =>
      describeNvdFile(services.feeds, name, signal).catch((error: unknown) => {
        // A year that has just begun may have no file yet.
        const mayBeAbsent = isJanuary && name === names.at(-1) && !previous?.feeds?.checksums[name];
        if (!mayBeAbsent || !isKind(error, 'not-found')) {
          throw error;
        }
        return [];
      }),
    ),
  );
  return files.flat();
}

/** One at a time, which leaves the other connections to hovers. @param share Of the progress bar. */
async function download(run: SyncRun, files: NvdFile[], share = 0): Promise<SavedNvdFile[]> {
  const total = files.reduce((sum, { packedBytes }) => sum + packedBytes, 0) || Infinity;
  const saved = files.map((file) => ({ ...file, path: path.join(run.downloads, file.name) }));
  let done = 0;
  for (const file of saved) {
    const message = `Downloading NVD's ${file.name === MODIFIED ? 'latest changes' : file.name}`;
    const onBytes = (bytes: number): void => {
      done += bytes;
      run.report(share > 0 ? { message, done: share * Math.min(1, done / total), total: 1 } : { message });
    };
    await requestNvdFile(run.services.feeds, `${file.name}.json.gz`, run.signal, (reply) =>
      saveDownload(reply.name, reply.chunks(), file.path, onBytes),
    );
  }
  return saved;
}
