import type { EventEmitter } from 'node:events';
import type { Answer } from '../../model/answer';
import type { Intel } from '../../model/intel';
import type { Depth } from '../feeds/feed';
import type { Priority } from '../../platform/http/requestLimiter';

export interface LookUpOptions {
  /** `verdict` by default. */
  readonly depth?: Depth;
  /** `background` by default. */
  readonly priority?: Priority;
  /** Wait for expired data to be fetched again, instead of answering with it at once. */
  readonly fresh?: boolean;
  /** Answer from what is stored, and send no request. */
  readonly storedOnly?: boolean;
  /** Answer with what there is after this long. The requests go on. */
  readonly timeoutMs?: number;
  /** Once the awaited sources have answered, how much longer to wait for the others. */
  readonly graceMs?: number;
  /** Stops the waiting. The requests go on, as other callers may share them. */
  readonly signal?: AbortSignal;
}

export interface IdLookUp {
  /** Answers for canonical ids of any kind, in their order. Each distinct id is looked up once. */
  lookUp(ids: Iterable<string>, options?: LookUpOptions): Promise<Map<string, Answer>>;
}

export interface CveLookUp extends IdLookUp {
  lookUpOne(id: string, options?: LookUpOptions): Promise<Answer>;
}

/** The service that CVE records come from, in place of the public feeds. */
export interface ConnectedService {
  readonly url: string;
  readonly intel: Intel;
}

export type CveEvents = EventEmitter<{
  /** Newer data about this id is stored, or its request has failed. No id means any. */
  update: [id?: string];
  /** A source has started or stopped failing. */
  problems: [];
}>;
