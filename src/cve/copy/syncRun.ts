import type { Progress } from '../../model/intel';
import type { CopyManifest } from './store/manifest';
import type { Engine } from '../../engine/engine';

export type SyncServices = Pick<
  Engine,
  | 'home'
  | 'offline'
  | 'signal'
  | 'events'
  | 'service'
  | 'limiter'
  | 'feeds'
  | 'sources'
  | 'workers'
  | 'copy'
  | 'history'
  | 'lookUpOne'
>;

/** What the steps of one sync share. */
export interface SyncRun {
  readonly engine: SyncServices;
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
