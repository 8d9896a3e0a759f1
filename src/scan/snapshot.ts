import type { Answer } from '../model/answer';
import type { Inventory } from '../model/inventory';
import type { FindingsList } from '../model/findingsList';
import type { Problem } from '../model/problems';
import type { ReviewedSuppression } from '../model/suppressions';
import type { Review } from '../suppressions/review';
import type { ScanPorts } from './host';
import type { InputFiles } from './inputFiles';
import type { ScanOptions } from './options';
import type { ParsedFiles } from '../inventory/parsedFiles';
import type { CodeUsage } from '../model/codeUsage';

/** All that a scan found. It never changes: a live `Pipeline` gives a new one for each change. */
export interface Snapshot extends ScanResult {
  /** What it was made with. A later question, such as the fix plan, asks the same sources. */
  readonly ports: ScanPorts;
  readonly options: ScanOptions;
  readonly files: InputFiles;
  /** The manifests and lockfiles as they were parsed. Pass it as `scanned` to whatever reads them again. */
  readonly parsedFiles: ParsedFiles;
  readonly inputs: InputState;
  readonly review: Review;
  /** What the source shows, by the id of a finding or the key of another question. */
  readonly codeUsage: ReadonlyMap<string, CodeUsage>;
  /** What is known of the findings' ids. */
  readonly answers: ReadonlyMap<string, Answer>;
}

export interface ScanResult extends FindingsList {
  readonly inventory: Inventory;
  /** The entries of the ignore files, worst first. */
  readonly suppressions: readonly ReviewedSuppression[];
}

/** How far the pipeline's inputs have been read, apart from what the inventory says of its own files. */
export interface InputState {
  /** The project's own files are still being read. */
  readonly isLoading: boolean;
  /** The folders and reports that could not be read. */
  readonly problems: readonly Problem[];
  readonly serviceProblems: readonly Problem[];
}
