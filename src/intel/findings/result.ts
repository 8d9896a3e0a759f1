import type { Inventory } from '../../core/inventory';
import type { FindingsList } from '../../core/findingsList';
import type { ReviewedSuppression } from '../../core/suppressions';

/** All that the pipeline knows at one moment. */
export interface PipelineResult extends FindingsList {
  readonly inventory: Inventory;
  /** The entries of the ignore files, worst first. */
  readonly suppressions: readonly ReviewedSuppression[];
}
