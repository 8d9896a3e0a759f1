import type { EcosystemName, Finding } from '../model/findings';
import { canonicalId } from '../model/ids';
import { truncate } from '../model/wording';
import type { ReportedFinding } from '../reports/read/format';
import type { AffectedCodeList } from '../model/codeUsage';

const MAX_NAME_LENGTH = 300;
const MAX_DESCRIPTION_LENGTH = 1000;

/** Where a finding is on this machine. */
export interface FindingPlace {
  readonly file: string;
  readonly line: number | null;
  readonly ecosystem: EcosystemName | null;
  readonly version: string | null;
}

/** A finding as one origin reported it, before it is merged with those of the others. */
export interface OriginFinding {
  readonly scanner: string;
  /** Canonical: the scanner's own id, then its aliases. */
  readonly ids: readonly string[];
  /** The scanner's own id, as it spells it. */
  readonly id: string;
  readonly purl: string | null;
  readonly name: string | null;
  readonly version: string | null;
  readonly ecosystem: EcosystemName | null;
  readonly fixedVersions: readonly string[];
  readonly severity: string | null;
  readonly cvss: number | null;
  readonly informational: string | null;
  readonly title: string | null;
  readonly description: string | null;
  readonly url: string | null;
  readonly suppressed: string | null;
  /** As reported. */
  readonly target: string | null;
  readonly image: string | null;
  readonly file: string | null;
  readonly line: number | null;
  /** The report's absolute path. The OSV check has none. */
  readonly report: string | null;
  readonly stale: string | null;
  readonly affectedCode?: AffectedCodeList;
  /** A service's own finding, which is never merged. */
  readonly record?: Finding;
}

function bounded(text: string | undefined, length = MAX_NAME_LENGTH): string | null {
  return text === undefined ? null : truncate(text, length);
}

export function toOriginFinding(
  found: ReportedFinding,
  place: FindingPlace | undefined,
  report: string | null,
  stale: string | null,
): OriginFinding {
  return {
    scanner: found.scanner,
    ids: found.ids.map((id) => canonicalId(truncate(id.trim(), MAX_NAME_LENGTH))),
    id: truncate((found.scannerId ?? found.ids[0] ?? '').trim(), MAX_NAME_LENGTH),
    purl: bounded(found.purl),
    name: bounded(found.name),
    version: bounded(found.version) ?? place?.version ?? null,
    ecosystem: found.ecosystem ?? place?.ecosystem ?? null,
    fixedVersions: found.fixedVersions ?? [],
    severity: bounded(found.severity?.toLowerCase()),
    cvss: found.cvss ?? null,
    informational: bounded(found.informational),
    title: bounded(found.title),
    description: bounded(found.description, MAX_DESCRIPTION_LENGTH),
    url: found.url ?? null,
    suppressed: bounded(found.suppressed),
    target: found.target ?? null,
    image: found.image ?? null,
    file: place?.file ?? null,
    line: place?.line ?? null,
    report,
    stale,
  };
}

export function fromServiceRecord(record: Finding, place?: FindingPlace): OriginFinding {
  return { ...toOriginFinding({ scanner: record.vendor ?? 'service', ids: [] }, place, null, null), record };
}
