import * as v from 'valibot';
import type { CveRecord } from './records';

/** The keys are what `cve_lens.missing` lists. */
export const SOURCE_TITLES = {
  'cve-list': 'CVE List',
  nvd: 'NVD',
  epss: 'EPSS',
  kev: 'KEV',
  metasploit: 'Metasploit',
  'exploit-db': 'Exploit-DB',
  'poc-in-github': 'PoC-in-GitHub',
  cwe: 'CWE',
  osv: 'OSV',
  service: 'The service',
} as const;

export type SourceName = keyof typeof SOURCE_TITLES;
export type FeedName = Exclude<SourceName, 'service'>;

/** Without one of these a verdict may be too low. The other feeds only add detail. */
export const VERDICT_SOURCES: readonly SourceName[] = [
  'cve-list',
  'epss',
  'kev',
  'metasploit',
  'exploit-db',
  'osv',
  'service',
];

/** A source that an answer needed and has nothing from, or only something past its expiry. */
export interface Gap {
  readonly source: SourceName;
  /** A sentence that names the cause, or null while the source is still being asked. */
  readonly problem: string | null;
  /** An older copy stands in. */
  readonly stale: boolean;
}

export const AdvisorySchema = v.object({
  id: v.string(),
  aliases: v.array(v.string()),
  summary: v.nullable(v.string()),
  withdrawn: v.boolean(),
});

/** What OSV says of an id that is no CVE. */
export type Advisory = v.InferOutput<typeof AdvisorySchema>;

/** All that is known of one id. A source's failure is a gap in the answer, never an exception. */
export interface Answer {
  readonly id: string;
  /** For a CVE id, exactly its record. For another id, the records of its CVE aliases, if any. */
  readonly records: readonly CveRecord[];
  /** Null when OSV has no such id. Absent for a CVE, for a vendor's id, and when OSV could not be had. */
  readonly advisory?: Advisory | null;
  readonly gaps: readonly Gap[];
}

/** The gaps, one for each source, that leave the verdicts of these answers in doubt. */
export function verdictGaps(answers: Iterable<Answer>): Gap[] {
  const gaps = [...answers].flatMap((answer) => answer.gaps);
  const doubts = gaps.filter((gap) => !gap.stale && VERDICT_SOURCES.includes(gap.source));
  return [...new Map(doubts.map((gap) => [gap.source, gap])).values()];
}
