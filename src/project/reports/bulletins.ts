import { canonicalId, isCveId } from '../../core/ids';
import type { ReportedFinding } from './format';

/** These databases have one id for each vulnerability. A vendor's or distribution's bulletin can cover many. */
const VULNERABILITY_ID = /^(CVE|GHSA|GO|PYSEC|RUSTSEC|MAL)-/i;

export function namesOneVulnerability(id: string): boolean {
  return VULNERABILITY_ID.test(id);
}

export function cvesAmong(ids: readonly string[]): string[] {
  return [...new Set(ids.map(canonicalId).filter(isCveId))];
}

/** Two CVEs are one vulnerability only if a database such as GitHub's gives them one id. */
function splitByCve(finding: ReportedFinding): ReportedFinding[] {
  const { ids, scannerId = ids[0] } = finding;
  const cves = ids.length > 1 ? cvesAmong(ids) : [];
  const isOneVulnerability = (): boolean =>
    namesOneVulnerability(scannerId ?? '') &&
    ids.some((id) => namesOneVulnerability(id) && !isCveId(canonicalId(id)));
  if (cves.length < 2 || isOneVulnerability()) {
    return [finding];
  }
  return cves.map((cve) => ({ ...finding, ids: [cve], scannerId }));
}

/** The vendor ids that stand beside different CVEs in different findings. */
function sharedVendorIds(findings: readonly ReportedFinding[]): Set<string> {
  const firstCves = new Map<string, string>();
  const shared = new Set<string>();
  for (const { ids } of findings) {
    const vendorIds = ids.filter((id) => !namesOneVulnerability(id));
    const [cve] = vendorIds.length > 0 ? cvesAmong(ids) : [];
    if (cve === undefined) {
      continue;
    }
    for (const id of vendorIds) {
      if ((firstCves.get(id) ?? cve) !== cve) {
        shared.add(id);
      }
      firstCves.set(id, cve);
    }
  }
  return shared;
}

/**
 * Findings that share an id are merged later, so a bulletin must not be among the ids of the CVEs that
 * it covers. Each CVE becomes its own finding, and a bulletin that named it is kept as `scannerId`.
 */
export function separateBulletins(reported: readonly ReportedFinding[]): ReportedFinding[] {
  const findings = reported.flatMap(splitByCve);
  const bulletins = sharedVendorIds(findings);
  return findings.map((finding) => {
    const ids = finding.ids.filter((id) => !bulletins.has(id));
    return ids.length === finding.ids.length || ids.length === 0
      ? finding
      : { ...finding, ids, scannerId: finding.scannerId ?? finding.ids[0] };
  });
}
