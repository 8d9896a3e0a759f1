import * as v from 'valibot';
import { distinctIds } from '../../core/ids';
import { isText, type ReportedFinding, splitVersions, text, texts } from './format';

// The registry's advisories, which npm, pnpm and Yarn each wrap in their own way.

export const advisoryNumber = v.optional(v.union([v.number(), v.string()]));

/** An advisory's GHSA id is often only in its address. Before GitHub took them over, they had only a number. */
export function idsOfAdvisory(
  number: number | string | undefined,
  ...sources: (string | undefined)[]
): string[] {
  const ids = distinctIds(sources.join(' '));
  return ids.length > 0 ? ids : [String(number ?? sources.find(isText) ?? 'unnamed advisory')];
}

/** The versions at which a range of affected versions stops: `>=2.0.0 <2.3.1` was fixed in 2.3.1. */
export function fixesAfter(affectedRange: string | undefined): string[] {
  return affectedRange?.match(/(?<=< ?)\d[\w.+-]*/g) ?? [];
}

export const FullAdvisorySchema = v.object({
  id: advisoryNumber,
  github_advisory_id: text,
  cves: texts,
  module_name: text,
  findings: v.nullish(v.array(v.object({ version: text })), [{}]),
  patched_versions: text,
  severity: text,
  title: text,
  overview: text,
  url: text,
});

export function findingsOfAdvisory(
  advisory: v.InferOutput<typeof FullAdvisorySchema>,
  scanner: string,
): ReportedFinding[] {
  const ids = idsOfAdvisory(advisory.id, advisory.github_advisory_id, advisory.url, advisory.cves.join(' '));
  // pnpm lists advisories that match no installed version. They have no findings.
  return advisory.findings.map(({ version }) => ({
    scanner,
    ids,
    name: advisory.module_name,
    version,
    ecosystem: 'npm',
    fixedVersions: splitVersions(advisory.patched_versions),
    severity: advisory.severity,
    title: advisory.title,
    description: advisory.overview,
    url: advisory.url,
  }));
}
