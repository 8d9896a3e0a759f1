import type { Coverage } from '../../model/coverage';
import type { Inventory } from '../../model/inventory';
import type { Problem } from '../../model/problems';
import type { ScanOptions } from '../options';
import type { InputFiles } from '../inputFiles';
import type { OriginFinding } from '../originFinding';
import type { InventoryReader } from '../../inventory/inventory';

/** What one origin adds to the result. */
export interface Contribution {
  readonly findings: readonly OriginFinding[];
  readonly problems: readonly Problem[];
  readonly coverage?: Partial<Coverage>;
  readonly inventory?: Inventory;
  /** The day of the oldest advisories that were used. */
  readonly asOf?: string;
  /** The local files that a scanner has checked. */
  readonly scannedFiles?: readonly string[];
}

export const NOTHING: Contribution = { findings: [], problems: [] };

export interface OriginInput {
  readonly options: ScanOptions;
  readonly files: InputFiles;
  /** One for all origins, so that a lockfile is parsed once. */
  readonly reader: InventoryReader;
  readonly signal: AbortSignal;
  /** Shows the start of a long list while the rest loads. */
  readonly onPreview: (first: Contribution) => void;
}

/** A source of findings. It keeps what it has read, so that loading again repeats only what has changed. */
export interface Origin {
  /** For "The … could not be checked". */
  readonly title: string;
  /** It reads the project's own files. */
  readonly isLocal: boolean;
  /** Returns the same object as long as nothing has changed. */
  load(input: OriginInput): Promise<Contribution>;
  /** These files or folders were added, changed or removed. Returns whether it has to load again. */
  invalidate(changed: readonly string[]): boolean;
  /** Time has passed: the next load compares with current data, and fetches what has expired. */
  expire?(): void;
  /** The user asked to read and fetch everything again. */
  refresh(): void;
}

export function markedStale(findings: readonly OriginFinding[], stale: string): OriginFinding[] {
  return findings.map((finding) => ({ ...finding, stale }));
}
