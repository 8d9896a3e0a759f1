import fs from 'node:fs';
import { unlessAborted } from '../../base/abort';
import { isKind, LensError } from '../../base/errors';
import type { Problem } from '../../model/problems';
import { affectsVerdict, type SourceName } from '../../model/sources';
import { formatDay } from '../../base/time';
import { TABLE_FEEDS } from '../feeds';
import { EPSS_FILE_URL } from '../feeds/epssFile';
import { type FeedState, generationFile, type CopyManifest } from './store/manifest';
import { saveDownload } from '../../platform/http/download';
import type { FeedInput } from './feedLines';
import { fetchNvd } from './fetchNvd';
import type { SyncRun } from './syncRun';

interface FetchedFeeds {
  /** Undefined when nothing has changed. */
  readonly input: FeedInput | undefined;
  readonly state: FeedState;
  readonly asOf: number;
  readonly problems: Problem[];
}

/** What there is of a feed besides NVD, after asking it. */
interface SideFeed {
  readonly name: SourceName;
  readonly held: { readonly etag?: string | null; readonly fetchedAt: number } | undefined;
  readonly failure: LensError | undefined;
}

/** Downloads what has changed since the previous copy, or everything if that didn't come from the feeds. */
export async function fetchFeeds(run: SyncRun): Promise<FetchedFeeds> {
  const { services, previous } = run;
  run.report({ message: 'Checking NVD for changes' });
  const nvd = await fetchNvd(run);

  run.report({ message: 'Downloading scores and exploit lists' });
  const sides = [await fetchEpss(run), ...(await fetchTables(run))];
  const problems = [...sides.flatMap((side) => sideFeedProblems(side, previous)), ...nvd.problems];
  const state: FeedState = {
    ...nvd.state,
    etags: Object.fromEntries(sides.flatMap(({ name, held }) => (held ? [[name, held.etag ?? null]] : []))),
  };
  const outdated = sides.filter(({ name, failure }) => failure && affectsVerdict(name));
  const asOf = Math.min(run.startedAt, ...outdated.map(({ held }) => held?.fetchedAt ?? Infinity));

  const isSame = ({ name }: SideFeed): boolean =>
    state.etags[name] !== null && state.etags[name] === previous?.feeds?.etags[name];
  if (nvd.files.length === 0 && sides.every(isSame)) {
    return { input: undefined, state, asOf, problems };
  }
  const input: FeedInput = {
    kind: 'feeds',
    base: previous?.feeds && previous,
    nvdFiles: nvd.files,
    epssPath: 'epss' in state.etags ? generationFile(services.home, run.generation, 'epss') : undefined,
  };
  return { input, state, asOf, problems };
}

/** Each generation keeps its EPSS file, for the day when NVD has changed and EPSS has not, or is down. */
async function fetchEpss({ services, previous, generation, startedAt, signal }: SyncRun): Promise<SideFeed> {
  const file = generationFile(services.home, generation, 'epss');
  const keptFile = previous && generationFile(services.home, previous.generation, 'epss');
  const kept =
    keptFile && fs.existsSync(keptFile)
      ? { etag: previous.feeds?.etags.epss, fetchedAt: previous.asOf }
      : undefined;
  let fetched: SideFeed['held'];
  const failure = await catchFailure(
    services.feeds.request(
      { feed: 'epss', url: EPSS_FILE_URL, etag: kept?.etag ?? undefined, signal },
      async (reply) => {
        if (reply.status !== 304) {
          await saveDownload(reply.name, reply.chunks(), file);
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

async function fetchTables({ services, signal }: SyncRun): Promise<SideFeed[]> {
  signal.throwIfAborted();
  const sides: SideFeed[] = [];
  for (const feed of TABLE_FEEDS) {
    const failure = await catchFailure(unlessAborted(services.sources.of(feed).fetch(), signal));
    sides.push({ name: feed.name, held: services.sources.tableInfo(feed), failure });
  }
  return sides;
}

async function catchFailure(request: Promise<unknown>): Promise<LensError | undefined> {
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

function sideFeedProblems({ name, held, failure }: SideFeed, previous: CopyManifest | undefined): Problem[] {
  if (!failure) {
    return [];
  }
  const details = { severity: 'error', source: name, cause: failure.message } as const;
  if (held) {
    return [{ ...details, code: 'sync-feed-outdated', asOf: formatDay(held.fetchedAt) }];
  }
  const hadFeed = previous && (!previous.feeds || name in previous.feeds.etags);
  if (hadFeed && affectsVerdict(name)) {
    throw new LensError(failure.kind, `${failure.message} The offline copy was left as it is.`);
  }
  return [{ ...details, code: 'sync-feed-missing' }];
}
