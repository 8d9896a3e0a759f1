import type { Inventory } from '../model/inventory';
import type { FindingsList } from '../model/findingsList';
import type { Problem } from '../model/problems';
import type { ReviewedSuppression } from '../model/suppressions';

/** All that the pipeline knows at one moment. */
export interface PipelineResult extends FindingsList {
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
