import * as v from 'valibot';
import { LensError } from '../../base/errors';
import type { EcosystemName } from '../../model/findings';
import { validate } from '../../base/validate';
import { truncate } from '../../model/wording';

/** One advisory on one package, as a scanner states it. What the report doesn't give is left out. */
export interface ReportedFinding {
  readonly scanner: string;
  /** Ids of one vulnerability: the scanner's own, then the aliases that it declares. */
  readonly ids: readonly string[];
  /** The scanner's own id, if it is not `ids[0]`: that of a bulletin, which also covers other vulnerabilities. */
  readonly scannerId?: string;
  readonly name?: string;
  readonly version?: string;
  /** The package URL, as the report spells it. */
  readonly purl?: string;
  readonly ecosystem?: EcosystemName;
  /** In place of `version`: the npm range of the versions that are affected. */
  readonly affectedRange?: string;
  readonly fixedVersions?: readonly string[];
  /** The scanned file, as the report spells it. */
  readonly target?: string;
  /** The target is a list of packages, and says nothing of where they are. */
  readonly targetIsSbom?: boolean;
  /** The container image that the target is in. */
  readonly image?: string;
  readonly severity?: string;
  /** The CVSS base score that the report gives. */
  readonly cvss?: number;
  /** RustSec's label for a notice that is not a vulnerability, such as `unmaintained`. */
  readonly informational?: string;
  readonly title?: string;
  readonly description?: string;
  readonly url?: string;
  /** Why the report says not to count it. */
  readonly suppressed?: string;
}

export interface Report {
  readonly findings: readonly ReportedFinding[];
  /** The dependency files that it scanned, with the clean ones, as the report spells them. */
  readonly scanned?: readonly string[];
  /** The packages that the scanner skipped, such as those that no registry has. */
  readonly unchecked?: readonly string[];
  /** The projects or resources whose scan failed. */
  readonly failed?: readonly string[];
}

/** A well-formed file that gives no findings, and the code of the problem that says why. */
export type NoReport =
  | { readonly code: 'report-unrecognised' }
  | { readonly code: 'report-sbom-only' }
  | { readonly code: 'report-not-a-dependency-scan'; readonly items: readonly string[] }
  | { readonly code: 'report-unsupported'; readonly scanner: string };

export interface ReportFormat {
  /** Looks at the outline only, so that a damaged report is an error and not some other file. */
  recognizes(document: unknown): boolean;
  /** Throws a `LensError` for a failed scan or a damaged report. */
  read(document: unknown): Report | NoReport;
}

// Scanners change their output from version to version. A detail of another type counts as absent,
// but the lists that hold the findings must be lists: skipping one would read as clean.

export const text = v.pipe(
  v.optional(v.unknown(), null),
  v.transform((value) => (typeof value === 'string' && value !== '' ? value : undefined)),
);

export const texts = v.pipe(
  v.optional(v.unknown(), null),
  v.transform((value) => (Array.isArray(value) ? value.filter(isNonEmptyText) : [])),
);

export const advisoryId = v.pipe(v.string(), v.trim(), v.nonEmpty());

export function isNonEmptyText(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}

export function reportList<T>(item: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T[]> {
  // Valibot takes a list for an object, whose members would then all count as absent.
  const noList = v.custom<unknown>((value) => !Array.isArray(value));
  return v.nullish(v.array(v.pipe(noList, item)), () => []);
}

export function detail<T>(schema: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T | undefined> {
  return v.fallback(v.optional(schema), undefined);
}

export function parseAs<T>(schema: v.GenericSchema<unknown, T>, document: unknown, formatName: string): T {
  return validate(schema, document, 'bad-input', `This ${formatName} report is damaged`);
}

export function failedScan(cause: string): LensError {
  const sentence = truncate(cause, 300).replace(/[.\s]+$/, '');
  return new LensError('bad-input', `The scan failed: ${sentence}. Run the scanner again.`);
}

/** "1.2.3, 2.0.1" as a list. Of ranges, such as "~> 1.2.3, >=2.0.1 <3", the versions at which they start. */
export function splitVersions(versions: string | undefined): string[] {
  const words = versions?.replace(/(?:<=?|!=|(?<!~)>(?!=)) *[^\s,|]*/g, '').match(/\w[^\s,|[\]()]*/g);
  return words?.filter((word) => /\d/.test(word)) ?? [];
}
