import { type Coverage, NO_COVERAGE } from './coverage';
import type { RatedFinding } from './findings';
import type { Problem } from './problems';

/** What every list of findings is drawn from. */
export interface FindingsList {
  /** Worst first. Only those that pass `isCounted` count. */
  readonly findings: readonly RatedFinding[];
  readonly coverage: Coverage;
  /** What could not be read, fetched or checked. */
  readonly problems: readonly Problem[];
  /** The day of the oldest data that was used: advisories, and what the counted findings' verdicts are based on. */
  readonly asOf: string | null;
  /** An origin or a verdict is still on its way. */
  readonly loading: boolean;
}

export const EMPTY_LIST: FindingsList = {
  findings: [],
  coverage: NO_COVERAGE,
  problems: [],
  asOf: null,
  loading: false,
};
