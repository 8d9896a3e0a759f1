import fs from 'node:fs';
import path from 'node:path';
import { isKind, LensError } from '../../base/errors';
import type { Intel, Progress } from '../../model/intel';
import { Notices } from '../../model/notices';
import { describeProblem, type Problem } from '../../model/problems';
import { toTimestamp } from '../../base/time';
import { count } from '../../model/wording';
import type { CopyInfo } from './store/copy';
import { Generation } from './store/generation';
import { removeGeneration, withCopyLock } from './store/lock';
import { generationFile, type CopyManifest, newGeneration, writeManifest } from './store/manifest';
import { requireFullTextSearch } from '../../platform/storage/sqlite';
import { serviceNamespace } from '../lookUp/serviceRecords';
import { inSlices } from '../../base/slices';
import type { CopyBuildRequest, Built } from './build';
import { saveDownload } from '../../platform/http/download';
import { fetchFeeds } from './fetchFeeds';
import { explainStorage } from '../../platform/storage/storageErrors';
import { DOWNLOAD_SHARE, type SyncRun, type SyncServices } from './syncRun';

export interface SyncOptions {
  /** A bulk file to import. Without it, the records come from the service, or else the public feeds. */
  readonly from?: string;
  /** Does nothing if the copy was synced after this time, as by another window during the wait for it. */
  readonly unlessSyncedAfter?: number;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

export interface SyncResult {
  readonly info: CopyInfo;
  /** False when the copy was up to date. */
  readonly changed: boolean;
  /** A feed that the copy lacks, or has only older data of, is an error. The rest are warnings. */
  readonly problems: readonly Problem[];
}

type Outcome = Omit<SyncResult, 'info' | 'changed'> & { readonly manifest: CopyManifest };

/** The copy that a download would replace, if it came from another source than the download would. */
export function copyFromOtherSource({
  copy,
  service,
}: Pick<SyncServices, 'copy' | 'service'>): CopyInfo | undefined {
  const info = copy.info();
  return info && serviceNamespace(info.source) !== serviceNamespace(service?.url ?? 'feeds')
    ? info
    : undefined;
}

/** Makes a new offline copy beside the present one, which answers until the new one is complete. */
export async function syncCopy(services: SyncServices, options: SyncOptions = {}): Promise<SyncResult> {
  const { from, onProgress: report = () => undefined } = options;
  if (from === undefined && services.offline) {
    throw new LensError(
      'offline',
      'Nothing was downloaded, as CVE Lens is set to work offline. To import a bulk file, use --from.',
    );
  }
  requireFullTextSearch();
  const signal = AbortSignal.any([services.signal, ...(options.signal ? [options.signal] : [])]);
  const onWait = (): void => report({ message: 'Waiting for another sync to finish' });
  let result;
  try {
    result = await withCopyLock(services.home, { signal, onWait }, () =>
      replace(services, options, signal, report),
    );
  } catch (error) {
    signal.throwIfAborted();
    throw explainStorage(error, services.home);
  }
  if (result.changed) {
    await recordChanges(services);
  }
  services.events.emit('update');
  return result;
}

async function replace(
  services: SyncServices,
  options: SyncOptions,
  signal: AbortSignal,
  report: SyncRun['report'],
): Promise<SyncResult> {
  const { home, copy, service } = services;
  const { from, unlessSyncedAfter = Infinity } = options;
  // Opened anew, in case another reader has found it damaged.
  copy.close();
  const previous = copy.info();
  if (previous && previous.syncedAt > unlessSyncedAfter) {
    return { info: previous, changed: false, problems: [] };
  }
  const generation = newGeneration();
  const downloads = generationFile(home, generation, 'downloads');
  await fs.promises.mkdir(downloads);
  const run: SyncRun = { services, previous, generation, downloads, startedAt: Date.now(), signal, report };
  try {
    const { manifest, ...notes } = await (from !== undefined
      ? fromFile(run, from)
      : service
        ? fromService(run, service)
        : fromFeeds(run));
    signal.throwIfAborted();
    await writeManifest(home, manifest);
    return { ...notes, info: manifest, changed: manifest.generation === generation };
  } catch (error) {
    await removeGeneration(home, generation);
    copy.close();
    // The copy that this sync was building on has turned out to be damaged.
    if (isKind(error, 'storage') && previous && !copy.info()) {
      return await replace(services, options, signal, report);
    }
    throw error;
  } finally {
    // Windows can remove the previous generation only once it is closed.
    copy.close();
  }
}

async function fromFile(run: SyncRun, file: string): Promise<Outcome> {
  const built = await build(run, { kind: 'bulk', path: path.resolve(file), name: file }, 0);
  const asOf = parseSyncTime(built.oldestStated ?? built.newestSeen) ?? fs.statSync(file).mtime.getTime();
  return syncOutcome(run, built, 'file', asOf);
}

async function fromService(run: SyncRun, { url, intel }: { url: string; intel: Intel }): Promise<Outcome> {
  const { signal, report } = run;
  const file = path.join(run.downloads, 'bulk');
  report({ message: "Requesting the service's bulk file" });
  const onProgress = ({ message, done = 0, total }: Progress): void =>
    report(total ? { message, done: (DOWNLOAD_SHARE * done) / total, total: 1 } : { message });
  const notices = new Notices();
  const { onNotice } = notices;
  await saveDownload('The service', intel.allCves({ signal, onProgress, onNotice }), file);
  const built = await build(run, { kind: 'bulk', path: file, name: "The service's bulk file" });
  // `cve-lens serve` makes its file from its own copy, which may be old.
  const asOf = parseSyncTime(built.oldestStated) ?? run.startedAt;
  const said = notices.problems.map((notice): Problem => ({
    code: 'sync-service-notice',
    severity: 'warning',
    text: describeProblem(notice),
  }));
  return syncOutcome(run, { ...built, problems: [...said, ...built.problems] }, url, asOf);
}

async function fromFeeds(run: SyncRun): Promise<Outcome> {
  // The user may be trying again just because a feed was down.
  run.services.limiter.reset();
  const { input, state: feeds, asOf, problems } = await fetchFeeds(run);
  if (input) {
    const outcome = syncOutcome(run, await build(run, input), 'feeds', asOf);
    return { manifest: { ...outcome.manifest, feeds }, problems: [...problems, ...outcome.problems] };
  }
  if (!run.previous) {
    throw new Error('A first sync found nothing new.');
  }
  return { manifest: { ...run.previous, asOf, syncedAt: run.startedAt, feeds }, problems };
}

function parseSyncTime(text: string | undefined): number | undefined {
  const date = toTimestamp(text);
  return date ? Date.parse(date) : undefined;
}

function syncOutcome(
  { services, generation, startedAt }: SyncRun,
  built: Built,
  source: string,
  asOf: number,
): Outcome {
  const { bytes, problems } = built;
  const staleSince = parseSyncTime(built.oldestStale);
  const dates = { asOf: Math.min(asOf, startedAt), syncedAt: startedAt, staleSince };
  const manifest = { generation, bytes, count: built.count, source, ...dates, missing: [] };
  const reader = new Generation(services.home, manifest);
  try {
    // A sync joins every record with the same feeds, so all lack what the first lacks, also after an export.
    const missing = reader.at(0).missingSources ?? [];
    return { manifest: { ...manifest, missing }, problems };
  } finally {
    reader.close();
  }
}

async function build(
  { services, generation, signal, report }: SyncRun,
  input: CopyBuildRequest['input'],
  shareDone = DOWNLOAD_SHARE,
): Promise<Built> {
  const { home, workers } = services;
  const stop = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  signal.throwIfAborted();
  signal.addEventListener('abort', () => Atomics.store(stop, 0, 1));
  report({ message: 'Importing', done: shareDone, total: 1 });
  return workers.run(
    'buildCopy',
    { home, generation, input, workerScript: workers.script, stop },
    {
      hasOwnThread: input.kind === 'feeds',
      onEvent: ({ records, share }) =>
        report({
          message: `Imported ${count(records, 'CVE')} so far`,
          done: shareDone + share * (1 - shareDone),
          total: 1,
        }),
    },
  );
}

/** Only the CVEs that were looked at have a history, so it doesn't grow by every score every day. */
async function recordChanges(services: SyncServices): Promise<void> {
  // A service keeps its own history.
  for await (const id of inSlices(services.service ? [] : services.history.observedIds())) {
    if (services.copy.get(id)) {
      // Read as a hover would read it, or the next hover would see a change back.
      services.history.observe((await services.lookUpOne(id, { storedOnly: true })).records);
    }
  }
}
