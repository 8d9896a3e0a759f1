import fs from 'node:fs';
import path from 'node:path';
import { unlessAborted } from '../../core/abort';
import { isKind, LensError } from '../../core/errors';
import type { Progress } from '../../core/intel';
import { sourceTitle, type SourceName, affectsVerdict } from '../../core/sources';
import { dayOf } from '../../core/time';
import { TABLE_FEEDS } from '../../sources/feeds';
import { EPSS_FILE_URL } from '../../sources/feeds/epssFile';
import {
  describeNvdFile,
  MODIFIED,
  MODIFIED_COVERS_MS,
  type NvdFile,
  nvdFileUrl,
  nvdYears,
} from '../../sources/feeds/nvdFiles';
import { type FeedState, generationFile, type Manifest } from '../../store/copy/manifest';
import type { Engine } from '../engine';
import { save } from './download';
import type { FeedInput } from './feedLines';

export interface SyncRun {
  readonly engine: Engine;
  readonly previous: Manifest | undefined;
  readonly generation: string;
  /** The folder for what is needed only during the sync. */
  readonly downloads: string;
  readonly startedAt: number;
  readonly signal: AbortSignal;
  readonly report: (progress: Progress) => void;
}

/** The part of the progress bar that is the download's. The import has the rest. */
export const DOWNLOAD_SHARE = 0.4;

interface FetchedFeeds {
  /** Undefined when nothing has changed. */
  readonly input: FeedInput | undefined;
  readonly state: FeedState;
  readonly asOf: number;
  /** A sentence for each feed that failed. */
  readonly shortfalls: string[];
}

/** What there is of a feed besides NVD, after asking it. */
interface SideFeed {
  readonly name: SourceName;
  readonly held: { readonly etag?: string | null; readonly fetchedAt: number } | undefined;
  readonly failure: LensError | undefined;
}

/** Downloads what has changed since the previous copy, or everything if that didn't come from the feeds. */
export async function fetchFeeds(run: SyncRun): Promise<FetchedFeeds> {
  const { engine, previous } = run;
  run.report({ message: 'Asking NVD what has changed' });
  const { changed, modifiedAt } = await changedNvdFiles(run);

  run.report({ message: 'Downloading scores and exploit lists' });
  const sides = [await fetchEpss(run), ...(await fetchTables(run))];
  const shortfalls = sides.flatMap((side) => shortfallOf(side, previous));
  const state: FeedState = {
    checksums: {
      ...previous?.feeds?.checksums,
      ...Object.fromEntries(changed.map((file) => [file.name, file.sha256])),
    },
    modifiedAt,
    etags: Object.fromEntries(sides.flatMap(({ name, held }) => (held ? [[name, held.etag ?? null]] : []))),
  };
  const standIns = sides.filter(({ name, failure }) => failure && affectsVerdict(name));
  const asOf = Math.min(run.startedAt, ...standIns.map(({ held }) => held?.fetchedAt ?? Infinity));

  const isSame = ({ name }: SideFeed): boolean =>
    state.etags[name] !== null && state.etags[name] === previous?.feeds?.etags[name];
  if (changed.length === 0 && sides.every(isSame)) {
    return { input: undefined, state, asOf, shortfalls };
  }
  const input: FeedInput = {
    kind: 'feeds',
    base: previous?.feeds && previous,
    nvdFiles: await downloadNvdFiles(run, changed),
    epssPath: 'epss' in state.etags ? generationFile(engine.home, run.generation, 'epss') : undefined,
  };
  return { input, state, asOf, shortfalls };
}

async function changedNvdFiles(run: SyncRun): Promise<{ changed: NvdFile[]; modifiedAt: number | null }> {
  const { engine, previous, startedAt, signal } = run;
  const known = previous?.feeds;
  const modified = await describeNvdFile(engine.feeds, MODIFIED, signal);
  const modifiedAt = modified?.modifiedAt ?? null;
  // NVD's own dates count too, as a mirror may have been behind.
  const gaps = [startedAt - (previous?.syncedAt ?? 0), (modifiedAt ?? 0) - (known?.modifiedAt ?? 0)];
  const isCovered = known && gaps.every((gap) => Math.abs(gap) < MODIFIED_COVERS_MS);
  const years = isCovered ? [] : nvdYears(startedAt);
  const files = await Promise.all(years.map((year) => describeNvdFile(engine.feeds, year, signal)));
  const isNew = (file: NvdFile | undefined): file is NvdFile =>
    file !== undefined && file.sha256 !== known?.checksums[file.name];
  const changed = files.filter(isNew);
  // A year's file is written once a day, so the latest changes always go on top of it.
  return {
    changed: modified && (changed.length > 0 || isNew(modified)) ? [...changed, modified] : changed,
    modifiedAt,
  };
}

/** One at a time, which leaves the other connections to hovers. */
async function downloadNvdFiles(run: SyncRun, files: NvdFile[]): Promise<FeedInput['nvdFiles']> {
  const total = files.reduce((sum, { packedBytes }) => sum + packedBytes, 0);
  const saved = files.map((file) => ({ ...file, path: path.join(run.downloads, file.name) }));
  let done = 0;
  for (const file of saved) {
    const message = `Downloading NVD's ${file.name === MODIFIED ? 'latest changes' : file.name}`;
    await run.engine.feeds.request(
      { feed: 'nvd', url: nvdFileUrl(file.name, 'json.gz'), signal: run.signal },
      (reply) =>
        save(reply.name, reply.chunks(), file.path, (bytes) =>
          run.report({ message, done: DOWNLOAD_SHARE * Math.min(1, (done += bytes) / total), total: 1 }),
        ),
    );
  }
  return saved;
}

/** Each generation keeps its EPSS file, for the day when NVD has changed and EPSS has not, or is down. */
async function fetchEpss({ engine, previous, generation, startedAt, signal }: SyncRun): Promise<SideFeed> {
  const file = generationFile(engine.home, generation, 'epss');
  const keptFile = previous && generationFile(engine.home, previous.generation, 'epss');
  const kept =
    keptFile && fs.existsSync(keptFile)
      ? { etag: previous.feeds?.etags.epss, fetchedAt: previous.asOf }
      : undefined;
  let fetched: SideFeed['held'];
  const failure = await failureOf(
    engine.feeds.request(
      { feed: 'epss', url: EPSS_FILE_URL, etag: kept?.etag ?? undefined, signal },
      async (reply) => {
        if (reply.status !== 304) {
          await save(reply.name, reply.chunks(), file);
          fetched = { etag: reply.headers.get('etag'), fetchedAt: startedAt };
        }
      },
    ),
  );
  if (!fetched) {
    await (keptFile && kept ? fs.promises.copyFile(keptFile, file) : fs.promises.rm(file, { force: true }));
  }
  return { name: 'epss', held: fetched ?? kept, failure };
}

async function fetchTables({ engine, signal }: SyncRun): Promise<SideFeed[]> {
  signal.throwIfAborted();
  const sides: SideFeed[] = [];
  for (const feed of TABLE_FEEDS) {
    const failure = await failureOf(unlessAborted(engine.sources.of(feed).fetch(), signal));
    sides.push({ name: feed.name, held: engine.tables.info(feed.name), failure });
  }
  return sides;
}

async function failureOf(request: Promise<unknown>): Promise<LensError | undefined> {
  try {
    await request;
    return undefined;
  } catch (error) {
    if (!(error instanceof LensError) || isKind(error, 'storage')) {
      throw error;
    }
    return error;
  }
}

function shortfallOf({ name, held, failure }: SideFeed, previous: Manifest | undefined): string[] {
  if (!failure) {
    return [];
  }
  if (held) {
    return [`${failure.message} Its data of ${dayOf(held.fetchedAt)} was used.`];
  }
  const wouldLoseIt = previous && (!previous.feeds || name in previous.feeds.etags);
  if (wouldLoseIt && affectsVerdict(name)) {
    throw new LensError(failure.kind, `${failure.message} The offline copy was left as it is.`);
  }
  const effect = name === 'kev' ? ', so exploitation is not checked' : '';
  return [`${failure.message} The copy lacks ${sourceTitle(name)}${effect}.`];
}
