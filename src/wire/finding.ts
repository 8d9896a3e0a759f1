import type { Finding } from '../model/findings';
import { findUnknownMembers } from './records';
import { FindingSchema, type WireFinding } from './schemas';

export function fromWireFinding(wire: WireFinding): Finding {
  const links = [wire.vendor_attributes_url, ...(wire.cve_rels ?? [])];
  return {
    id: wire.finding_id,
    advisoryId: wire.vendor_issue_id ?? null,
    cveIds: wire.cve_identifiers ?? [],
    vendor: wire.vendor ?? null,
    packageName: wire.affected_package ?? null,
    displayPath: wire.affected_file_path ?? null,
    assetId: wire.asset_id ?? null,
    assetName: wire.asset_display_name ?? null,
    title: wire.title ?? null,
    description: wire.description ?? null,
    severity: wire.severity ?? null,
    state: wire.state ?? null,
    url: wire.vulnerability_url ?? null,
    hasFix: wire.has_fix ?? null,
    remediation: wire.remediation ?? null,
    scores: wire.scores ?? {},
    tracking: {
      sourceId: wire.source_id,
      vulnerabilityId: wire.vuln_id,
      firstSeen: wire.first_seen,
      lastSeen: wire.last_seen,
      stateChangedAt: wire.state_updated_at,
      port: wire.port,
      protocol: wire.protocol,
      service: wire.service,
      scanOutput: wire.scan_output,
      links: links.flatMap((link) => link || []),
      unknownMembers: findUnknownMembers(wire, FindingSchema),
      received: wire,
    },
  };
}

/** A service's finding is passed on as it came, apart from the scores that may have been added. */
export function toWireFinding(finding: Finding): WireFinding {
  if (finding.tracking) {
    return { ...finding.tracking.received, finding_id: finding.id, scores: finding.scores };
  }
  return {
    finding_id: finding.id,
    asset_id: finding.assetId,
    asset_display_name: finding.assetName,
    source_id: null,
    vuln_id: null,
    state: finding.state,
    severity: finding.severity,
    vendor: finding.vendor,
    vendor_issue_id: finding.advisoryId,
    title: finding.title,
    description: finding.description,
    first_seen: null,
    last_seen: null,
    state_updated_at: null,
    port: null,
    protocol: null,
    service: null,
    affected_package: finding.packageName,
    affected_file_path: finding.displayPath,
    scan_output: null,
    has_fix: finding.hasFix,
    remediation: finding.remediation,
    vulnerability_url: finding.url,
    vendor_attributes_url: null,
    scores: finding.scores,
    cve_identifiers: [...finding.cveIds],
    cve_rels: [],
  };
}
