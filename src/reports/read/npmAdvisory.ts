import inc from 'semver/functions/inc';
import satisfies from 'semver/functions/satisfies';
import * as v from 'valibot';
import { distinctIds } from '../../model/ids';
import { detail, isNonEmptyText, type ReportedFinding, splitVersions, text, texts } from './format';
import { preferredCvss, score } from './scores';

// The registry's advisories, which npm, pnpm and Yarn each wrap in their own way.

export const advisoryNumber = v.optional(v.union([v.number(), v.string()]));

/** An advisory's GHSA id is often only in its address. Before GitHub took them over, they had only a number. */
export function idsOfAdvisory(
  number: number | string | undefined,
  ...sources: (string | undefined)[]
): string[] {
  const ids = distinctIds(sources.join(' '));
  return ids.length > 0 ? ids : [String(number ?? sources.find(isNonEmptyText) ?? 'unnamed advisory')];
}

export const advisoryCvss = v.pipe(
  detail(v.object({ score, vectorString: text })),
  v.transform((cvss) => preferredCvss([{ score: cvss?.score, vector: cvss?.vectorString }])),
);

/**
 * The versions at which a range of affected versions stops: `>=2.0.0 <2.3.1` was fixed in 2.3.1.
 * A bound such as `<3.0.0-0` is no release, and another part of the range may go on from a bound.
 */
export function fixesAfter(affectedRange = ''): string[] {
  const bounds = affectedRange.match(/(?<=< ?)\d[\w.+-]*/g) ?? [];
  return bounds.filter((bound) => !bound.endsWith('-0') && !satisfies(bound, affectedRange));
}

export const FullAdvisorySchema = v.object({
  id: advisoryNumber,
  github_advisory_id: text,
  cves: texts,
  module_name: text,
  findings: v.nullish(v.array(v.object({ version: text })), [{}]),
  vulnerable_versions: text,
  patched_versions: text,
  recommendation: text,
  severity: text,
  cvss: v.optional(advisoryCvss),
  title: text,
  overview: text,
  url: text,
});

type FullAdvisory = v.InferOutput<typeof FullAdvisorySchema>;

/** pnpm guesses `>=1.2.4` from `<=1.2.3`, though 1.2.4 may not exist. A real fix is also in the advice. */
function patchedVersions({
  vulnerable_versions: affected,
  patched_versions: patched,
  recommendation,
}: FullAdvisory): string[] {
  const guesses = affected?.match(/(?<=<= ?)\d[\w.+-]*/g)?.map((last) => inc(last, 'patch'));
  return splitVersions(patched).filter((fix) => !guesses?.includes(fix) || recommendation?.includes(fix));
}

export function findingsOfAdvisory(advisory: FullAdvisory, scanner: string): ReportedFinding[] {
  const ids = idsOfAdvisory(advisory.id, advisory.github_advisory_id, advisory.url, advisory.cves.join(' '));
  // pnpm lists advisories that match no installed version. They have no findings.
  return advisory.findings.map(({ version }) => ({
    scanner,
    ids,
    name: advisory.module_name,
    version,
    ecosystem: 'npm',
    fixedVersions: patchedVersions(advisory),
    severity: advisory.severity,
    cvss: advisory.cvss,
    title: advisory.title,
    description: advisory.overview,
    url: advisory.url,
  }));
}
