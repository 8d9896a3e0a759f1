import * as v from 'valibot';
import type { StaleSources } from './sources';
import { AffectedPackageSchema } from './advisory';
import type { Problem } from './problems';
import { SOURCE_PROBLEMS } from './problems/sources';
import type { CveRecord } from './records';

export const AdvisorySchema = v.object({
  id: v.string(),
  aliases: v.array(v.string()),
  summary: v.nullable(v.string()),
  withdrawn: v.boolean(),
  // As in `OsvAdvisory`. An earlier release did not store them.
  severity: v.nullish(v.string()),
  cvss: v.nullish(v.object({ score: v.number(), vector: v.string() })),
  informational: v.nullish(v.string()),
  /** Only the ranges, and only of the ecosystems that are read. */
  affected: v.optional(v.array(AffectedPackageSchema)),
});

/** What OSV says of an id that is no CVE. */
export type Advisory = v.InferOutput<typeof AdvisorySchema>;

/** It is a `warning` if a verdict may be too low because of it, and a `note` otherwise. */
export type SourceProblem = Problem<Extract<keyof typeof SOURCE_PROBLEMS, `source-${string}`>>;

/** All that is known of one id. A source's failure is a problem in the answer, never an exception. */
export interface Answer {
  readonly id: string;
  /** For a CVE id, exactly its record. For another id, the records of its CVE aliases, if any. */
  readonly records: readonly CveRecord[];
  /** The CVEs that replace those of `records` that were rejected, and those that replace them in turn. */
  readonly replacements?: readonly CveRecord[];
  /** Null when OSV has no such id. Absent for a CVE, for a vendor's id, and when OSV is unavailable. */
  readonly advisory?: Advisory | null;
  /** Present if the offline copy answered: where that copy came from. */
  readonly copySource?: string;
  readonly staleSources?: StaleSources;
  readonly problems: readonly SourceProblem[];
}

export function isLoading({ code }: Problem): boolean {
  return code === 'source-loading';
}

/** A request failed, so trying again may help. */
export function isFetchFailure({ code }: Problem): boolean {
  return code === 'source-unavailable' || code === 'source-outdated';
}

export function isSourceProblem(problem: Problem): problem is SourceProblem {
  return Object.hasOwn(SOURCE_PROBLEMS, problem.code);
}
