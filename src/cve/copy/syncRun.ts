import type { Progress } from '../../model/intel';
import type { CopyManifest } from './store/manifest';
import type { Copy } from './store/copy';
import type { JobRunner } from '../../platform/threads/workers';
import type { FeedClient } from '../../platform/http/feedClient';
import type { CveSources } from '../lookUp/sources';
import type { RequestLimiter } from '../../platform/http/requestLimiter';
import type { ObservedHistory } from '../history';
import type { ConnectedService } from '../lookUp/idLookUp';
import type { CveLookUp } from '../lookUp/idLookUp';
import type { CveEvents } from '../lookUp/idLookUp';
import type { copyJobs } from './jobs';

export interface SyncServices extends CveLookUp {
  readonly home: string;
  readonly offline: boolean;
  readonly signal: AbortSignal;
  readonly events: CveEvents;
  readonly service: ConnectedService | undefined;
  readonly limiter: RequestLimiter;
  readonly feeds: FeedClient;
  readonly sources: CveSources;
  readonly workers: JobRunner<typeof copyJobs>;
  readonly copy: Copy;
  readonly history: ObservedHistory;
}

/** What the steps of one sync share. */
export interface SyncRun {
  readonly services: SyncServices;
  readonly previous: CopyManifest | undefined;
  readonly generation: string;
  /** The folder for what is needed only during the sync. */
  readonly downloads: string;
  readonly startedAt: number;
  readonly signal: AbortSignal;
  readonly report: (progress: Progress) => void;
}

/** The part of the progress bar that is the download's. The import has the rest. */
export const DOWNLOAD_SHARE = 0.4;
