import fs from 'node:fs';
import path from 'node:path';
import { isKind, LensError } from '../../core/errors';
import type { Intel, Progress } from '../../core/intel';
import { describeProblem, type Problem } from '../../core/problems';
import { toTimestamp } from '../../core/time';
import { count } from '../../core/wording';
import type { CopyInfo } from '../../store/copy/copy';
import { Generation } from '../../store/copy/generation';
import { removeGeneration, withCopyLock } from '../../store/copy/lock';
import { generationFile, type Manifest, newGeneration, writeManifest } from '../../store/copy/manifest';
import type { Engine } from '../engine';
import { inSlices } from '../slices';
import type { BuildOrder, Built } from './build';
import { save } from './download';
import { DOWNLOAD_SHARE, fetchFeeds, type SyncRun } from './fetchFeeds';
import { explainStorage } from './storageErrors';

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
  /** Sentences about the lines that were skipped, and what a service says of its file. */
  readonly warnings: readonly string[];
  /** A sentence for each feed that the copy lacks, or has only an earlier day of. */
  readonly shortfalls: readonly string[];
}

type Outcome = Omit<SyncResult, 'info' | 'changed'> & { readonly manifest: Manifest };

/** Makes a new offline copy beside the present one, which answers until the new one is whole. */
export async function syncCopy(engine: Engine, options: SyncOptions = {}): Promise<SyncResult> {
  const { from, onProgress: report = () => undefined } = options;
  if (from === undefined && engine.offline) {
    throw new LensError(
      'offline',
      'Nothing was downloaded, as CVE Lens is set to work offline. To import a bulk file, use --from.',
    );
  }
  const signal = AbortSignal.any([engine.signal, ...(options.signal ? [options.signal] : [])]);
  const onWait = (): void => report({ message: 'Waiting for another sync to end' });
  let result;
  try {
    result = await withCopyLock(engine.home, { signal, onWait }, () =>
      replace(engine, options, signal, report),
    );
  } catch (error) {
    signal.throwIfAborted();
    throw explainStorage(error, engine.home);
  }
  if (result.changed) {
    await recordChanges(engine);
  }
  engine.events.emit('update');
  return result;
}

async function replace(
  engine: Engine,
  options: SyncOptions,
  signal: AbortSignal,
  report: SyncRun['report'],
): Promise<SyncResult> {
  const { home, copy, service } = engine;
  const { from, unlessSyncedAfter = Infinity } = options;
  // Opened anew, in case another reader has found it damaged.
  copy.close();
  const previous = copy.info();
  if (previous && previous.syncedAt > unlessSyncedAfter) {
    return { info: previous, changed: false, warnings: [], shortfalls: [] };
  }
  const generation = newGeneration();
  const downloads = generationFile(home, generation, 'downloads');
  await fs.promises.mkdir(downloads);
  const run: SyncRun = { engine, previous, generation, downloads, startedAt: Date.now(), signal, report };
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
      return await replace(engine, options, signal, report);
    }
    throw error;
  } finally {
    // Windows can remove the previous generation only once it is closed.
    copy.close();
  }
}

async function fromFile(run: SyncRun, file: string): Promise<Outcome> {
  const built = await build(run, { kind: 'bulk', path: path.resolve(file), name: file }, 0);
  const asOf = timeOf(built.oldestStated ?? built.newestSeen) ?? fs.statSync(file).mtime.getTime();
  return outcomeOf(run, built, 'file', asOf);
}

async function fromService(run: SyncRun, { url, intel }: { url: string; intel: Intel }): Promise<Outcome> {
  const { signal, report } = run;
  const file = path.join(run.downloads, 'bulk');
  report({ message: 'Asking the service for its bulk file' });
  const onProgress = ({ message, done = 0, total }: Progress): void =>
    report(total ? { message, done: (DOWNLOAD_SHARE * done) / total, total: 1 } : { message });
  const notices = new Set<string>();
  const onNotice = (notice: Problem): unknown => notices.add(`The service says: ${describeProblem(notice)}`);
  await save('The service', intel.allCves({ signal, onProgress, onNotice }), file);
  const built = await build(run, { kind: 'bulk', path: file, name: "The service's bulk file" });
  // `cve-lens serve` makes its file from its own copy, which may be old.
  const asOf = timeOf(built.oldestStated) ?? run.startedAt;
  return outcomeOf(run, { ...built, warnings: [...notices, ...built.warnings] }, url, asOf);
}

async function fromFeeds(run: SyncRun): Promise<Outcome> {
  // The user may be trying again just because a feed was down.
  run.engine.gate.reset();
  const { input, state: feeds, asOf, shortfalls } = await fetchFeeds(run);
  if (input) {
    const { manifest, warnings } = outcomeOf(run, await build(run, input), 'feeds', asOf);
    return { manifest: { ...manifest, feeds }, warnings, shortfalls };
  }
  if (!run.previous) {
    throw new Error('A first sync found nothing new.');
  }
  return { manifest: { ...run.previous, asOf, syncedAt: run.startedAt, feeds }, warnings: [], shortfalls };
}

function timeOf(text: string | undefined): number | undefined {
  const date = toTimestamp(text);
  return date ? Date.parse(date) : undefined;
}

function outcomeOf(
  { engine, generation, startedAt }: SyncRun,
  built: Built,
  source: string,
  asOf: number,
): Outcome {
  const { bytes, warnings } = built;
  const dates = { asOf: Math.min(asOf, startedAt), syncedAt: startedAt };
  const manifest = { generation, bytes, count: built.count, source, ...dates, missing: [] };
  const reader = new Generation(engine.home, manifest);
  try {
    // A sync joins every record with the same feeds, so the first speaks for all, also after an export.
    const missing = reader.at(0).cve_lens?.missing ?? [];
    return { manifest: { ...manifest, missing }, warnings, shortfalls: [] };
  } finally {
    reader.close();
  }
}

async function build(
  { engine, generation, signal, report }: SyncRun,
  input: BuildOrder['input'],
  shareDone = DOWNLOAD_SHARE,
): Promise<Built> {
  const { home, workers } = engine;
  const stop = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  signal.throwIfAborted();
  signal.addEventListener('abort', () => Atomics.store(stop, 0, 1));
  report({ message: 'Importing', done: shareDone, total: 1 });
  return workers.run(
    'buildCopy',
    { home, generation, input, workerScript: workers.script, stop },
    {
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
async function recordChanges(engine: Engine): Promise<void> {
  // A service keeps its own history.
  for await (const id of inSlices(engine.service ? [] : engine.history.observedIds())) {
    if (engine.copy.get(id)) {
      // Read as a hover would read it, or the next hover would see a change back.
      engine.history.observe((await engine.lookUpOne(id, { storedOnly: true })).records);
    }
  }
}
