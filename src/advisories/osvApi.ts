import type { EcosystemName } from '../model/findings';
import type { Log } from '../base/log';
import type { OsvEntry } from './osv/osvEntries';

export interface PackageQuery {
  readonly ecosystem: string;
  readonly name: string;
  /** Null asks for the advisories of all versions. */
  readonly version: string | null;
}

export interface OsvFailure {
  /** A sentence for the user. */
  readonly cause: string;
  readonly isOffline: boolean;
}

/** With both a value and a failure, the value is an expired one from the cache. */
export interface OsvAnswer<T> {
  readonly value?: T;
  readonly fetchedAt?: number;
  readonly failure?: OsvFailure;
  /** The question left this machine. */
  readonly wasSent: boolean;
}

/**
 * OSV's API behind the cache. Arguments and results are plain data, so a worker can call the main thread's
 * client. Answers come in the order of the questions, and a failure is part of an answer.
 */
export interface OsvClient {
  /** The ids of the advisories that affect each package. */
  queryPackages(queries: readonly PackageQuery[]): Promise<OsvAnswer<string[]>[]>;
  getEntries(ids: readonly string[]): Promise<OsvAnswer<OsvEntry>[]>;
  /** Downloads or updates an ecosystem's advisory database, which sends no package name. Gives the failure, if any. */
  updateDatabase(ecosystem: EcosystemName): Promise<OsvFailure | undefined>;
}

export interface AdvisoryContext {
  /** The data folder. */
  readonly home: string;
  readonly log: Log;
  readonly osv: OsvClient;
}

/** OSV takes 1,000 queries a call. Half as many keep each turn of the editor's thread short. */
const BATCH_SIZE = 500;

/** Asks each distinct question once, in batches. */
export async function askInBatches<Question, T>(
  questions: Iterable<Question>,
  ask: (batch: Question[]) => Promise<OsvAnswer<T>[]>,
  onProgress?: (done: number, total: number) => void,
): Promise<(question: Question) => OsvAnswer<T>> {
  const distinct = [...new Map([...questions].map((each) => [JSON.stringify(each), each])).values()];
  const answers = new Map<string, OsvAnswer<T>>();
  for (let at = 0; at < distinct.length; at += BATCH_SIZE) {
    onProgress?.(at, distinct.length);
    const batch = distinct.slice(at, at + BATCH_SIZE);
    (await ask(batch)).forEach((answer, index) => answers.set(JSON.stringify(batch[index]), answer));
  }
  return (question) => answers.get(JSON.stringify(question)) ?? { wasSent: false };
}
