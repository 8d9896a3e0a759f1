import type { OsvAdvisory } from '../../model/advisory';
import { canonicalId, cvesAmong, isCveId, namesOneVulnerability } from '../../model/ids';
import type { ReportedFinding } from './format';

/** `upstream` lists the distinct vulnerabilities that a distribution's record covers. */
export function advisoryIdentities({
  id,
  aliases,
  upstream,
}: Pick<OsvAdvisory, 'id' | 'aliases' | 'upstream'>): Pick<ReportedFinding, 'ids' | 'scannerId'>[] {
  const own = [id, ...aliases];
  const ownCves = cvesAmong(own);
  const covered = upstream.filter(
    (each) => namesOneVulnerability(each) && !own.includes(each) && !ownCves.includes(each),
  );
  if (ownCves.length === 0 && covered.length <= 1) {
    return [{ ids: [...own, ...covered] }];
  }
  const others = covered.map((each) => ({ ids: [each], scannerId: id }));
  return ownCves.length > 0 ? [{ ids: own }, ...others] : others;
}

/** Two CVEs are one vulnerability only if a database such as GitHub's gives them one id. */
function splitByCve(finding: ReportedFinding): ReportedFinding[] {
  const { ids, scannerId = ids[0] } = finding;
  const cves = cvesAmong(ids);
  const isOneVulnerability = (): boolean =>
    namesOneVulnerability(scannerId ?? '') &&
    ids.some((id) => namesOneVulnerability(id) && !isCveId(canonicalId(id)));
  if (cves.length < 2 || isOneVulnerability()) {
    const unlisted = cves.filter((cve) => !ids.some((id) => canonicalId(id) === cve));
    return [unlisted.length > 0 ? { ...finding, ids: [...ids, ...unlisted] } : finding];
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
