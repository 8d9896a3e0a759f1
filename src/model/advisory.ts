import * as v from 'valibot';

export const EVENT_KINDS = ['introduced', 'fixed', 'last_affected', 'limit'] as const;

const RangeSchema = v.object({
  type: v.picklist(['SEMVER', 'ECOSYSTEM']),
  /** In any order. */
  events: v.array(v.tuple([v.picklist(EVENT_KINDS), v.string()])),
});

export const AffectedPackageSchema = v.object({
  /** OSV's name, with its suffix if it has one: `Debian:12`. */
  ecosystem: v.string(),
  name: v.string(),
  /** Ranges of git commits are left out. */
  ranges: v.array(RangeSchema),
  versions: v.array(v.string()),
  /** The packages and functions that it names. Release 0.2.0 did not store them. */
  code: v.optional(v.array(v.object({ path: v.nullable(v.string()), symbols: v.array(v.string()) }))),
});

/** The cache and the advisory database store this shape. */
export const OsvAdvisorySchema = v.object({
  id: v.string(),
  /** Other ids of the same vulnerability. */
  aliases: v.array(v.string()),
  /** The distinct vulnerabilities that a distribution's bulletin fixes. They are not aliases. */
  upstream: v.array(v.string()),
  /** Other vulnerabilities, such as that of a library which the package bundles. Release 0.2.0 did not store them. */
  related: v.optional(v.array(v.string())),
  summary: v.nullable(v.string()),
  details: v.nullable(v.string()),
  /** The database's own label in lower case, such as `high`. */
  severity: v.nullable(v.string()),
  /** The base score, of the newest CVSS version given. */
  cvss: v.nullable(v.object({ score: v.number(), vector: v.string() })),
  /** RustSec's label for a notice that is not a vulnerability: `unmaintained`, `unsound` or `notice`. */
  informational: v.nullable(v.string()),
  withdrawn: v.boolean(),
  affected: v.array(AffectedPackageSchema),
});

/** What CVE Lens uses of an OSV record. `OsvRecordSchema` makes one. */
export type OsvAdvisory = v.InferOutput<typeof OsvAdvisorySchema>;
export type AffectedPackage = v.InferOutput<typeof AffectedPackageSchema>;
export type VersionRange = v.InferOutput<typeof RangeSchema>;

/** An advisory of which only the id is known. */
export function emptyAdvisory(id: string): OsvAdvisory {
  return {
    id,
    aliases: [],
    upstream: [],
    summary: null,
    details: null,
    severity: null,
    cvss: null,
    informational: null,
    withdrawn: false,
    affected: [],
  };
}

export function advisoryUrl(id: string): string {
  return `https://osv.dev/vulnerability/${encodeURIComponent(id)}`;
}

/** `Packagist` for `Packagist:https://packages.drupal.org/8`. */
export function withoutSuffix(ecosystem: string): string {
  return ecosystem.replace(/:.*/s, '');
}
