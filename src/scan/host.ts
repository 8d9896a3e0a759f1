import type { Answer } from '../model/answer';
import type { Problem } from '../model/problems';
import type { Intel } from '../model/intel';
import type { Scoring } from '../model/models';
import { Notices } from '../model/notices';
import { verdictFacts } from '../model/verdict';
import type { AdvisoryContext } from '../advisories/osvApi';
import type { IdLookUp, LookUpOptions } from '../cve/lookUp/idLookUp';
import type { CommittedIgnoreFile } from '../suppressions/ignoreFiles';
import type { Review } from '../suppressions/review';
import type { FileSource } from './fileSource';
import type { Finding } from '../model/findings';
import type { AskTool } from '../inventory/resolve/results';
import type { Disk } from '../workspace/disk';
import type { CodeUsage, UsageQuestion } from '../model/codeUsage';
import type { Inventory } from '../model/inventory';
import type { InputFiles } from './inputFiles';
import type { ScanOptions } from './options';

/** Copying this many findings to another thread takes a few milliseconds. */
export const FINDINGS_PER_MESSAGE = 500;

export interface ServiceQuery {
  /** In the service's own syntax. */
  readonly query: string;
  readonly model: string;
}

/** @param isPreview The start of a long list. The whole list follows, these included. */
export type BatchListener = (batch: Finding[], isPreview: boolean) => Promise<void>;

/**
 * What the pipeline needs from the main thread, the only one that may use the network. Arguments and
 * results are copied between the threads.
 */
export interface ScanHost {
  /** Unless the depth is `summary`, each record has only the members that its verdict depends on. */
  lookUp(ids: readonly string[], options: Pick<LookUpOptions, 'depth' | 'timeoutMs'>): Promise<Answer[]>;
  /** Resolves with the problems, or with undefined if there is no service. */
  searchService(
    query: ServiceQuery,
    onBatch: BatchListener,
    signal: AbortSignal,
  ): Promise<Problem[] | undefined>;
  reviewIgnoreFiles(): Promise<Review>;
  reviewCommitted(files: readonly CommittedIgnoreFile[], scoring: Scoring): Promise<Review>;
}

export interface ScanPorts extends AdvisoryContext {
  readonly host: ScanHost;
  /** The disk by default. */
  readonly files?: FileSource;
  /** Only `--resolve` gives one. Without it, a scan starts no tool and uses the stored results. */
  readonly askTool?: AskTool;
  /** The files that the scan will be compared with. The names that they call private are not sent either. */
  readonly otherVersion?: Disk;
  readonly findUsage?: FindUsage;
}

export interface ScannedProjects {
  readonly ports: ScanPorts;
  readonly inventory: Inventory;
  readonly options: ScanOptions;
  readonly files: InputFiles;
  readonly review: Review;
}

/**
 * Searches the source on the disk. An answer is undefined if no source of its ecosystem is read.
 * @param changed The files and folders that have changed since the last call.
 */
export type FindUsage = (
  scanned: ScannedProjects,
  questions: readonly UsageQuestion[],
  changed?: readonly string[],
) => Promise<(CodeUsage | undefined)[]>;

export const NO_REVIEW: Review = { entries: [], problems: [] };

export function createHost(
  source: IdLookUp,
  service: Pick<Intel, 'searchFindings'> | undefined,
  reviews: Pick<ScanHost, 'reviewIgnoreFiles' | 'reviewCommitted'>,
): ScanHost {
  return {
    ...reviews,
    async lookUp(ids, options) {
      const answers = [...(await source.lookUp(ids, options)).values()];
      return options.depth === 'summary' ? answers : answers.map(withVerdictFacts);
    },
    searchService: async (query, onBatch, signal) => service && search(service, query, onBatch, signal),
  };
}

/** Whole records for a long list would fill the memory. */
function withVerdictFacts(answer: Answer): Answer {
  return {
    ...answer,
    records: answer.records.map(verdictFacts),
    replacements: answer.replacements?.map(verdictFacts),
  };
}

async function search(
  service: Pick<Intel, 'searchFindings'>,
  { query, model }: ServiceQuery,
  onBatch: BatchListener,
  signal: AbortSignal,
): Promise<Problem[]> {
  const notices = new Notices();
  const findings = await service.searchFindings(query, {
    signal,
    model: model === 'auto' ? undefined : model,
    onPartial: (first) => void onBatch(first, true),
    onNotice: notices.onNotice,
  });
  for (let start = 0; start < findings.length; start += FINDINGS_PER_MESSAGE) {
    signal.throwIfAborted();
    await onBatch(findings.slice(start, start + FINDINGS_PER_MESSAGE), false);
  }
  return notices.problems;
}
