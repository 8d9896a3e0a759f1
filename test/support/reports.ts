// Builders of small scanner reports and lockfiles.

export interface Flaw {
  id: string;
  name?: string;
  version?: string;
  aliases?: string[];
  fixed?: string;
}

const complete = (flaws: Flaw[]) =>
  flaws.map((flaw) => ({ name: 'widget', version: '1.0.0', aliases: [], fixed: '1.0.1', ...flaw }));

export function trivyReport(target: string, flaws: Flaw[], top = {}) {
  const Vulnerabilities = complete(flaws).map(({ id, name, version, aliases, fixed }) => ({
    VulnerabilityID: id,
    VendorIDs: aliases,
    PkgName: name,
    InstalledVersion: version,
    FixedVersion: fixed,
    Severity: 'HIGH',
    Title: `A flaw in ${name}`,
  }));
  const Results = [{ Target: target, Class: 'lang-pkgs', Type: 'npm', Vulnerabilities }];
  return JSON.stringify({ SchemaVersion: 2, ArtifactName: '.', Results, ...top }, null, 2);
}

export function grypeReport(target: string, flaws: Flaw[]) {
  const matches = complete(flaws).map(({ id, name, version, aliases, fixed }) => ({
    vulnerability: { id, severity: 'High', fix: { versions: [fixed] } },
    relatedVulnerabilities: aliases.map((alias) => ({ id: alias })),
    artifact: { name, version, type: 'npm', locations: [{ path: target }] },
  }));
  return JSON.stringify({ matches, descriptor: { name: 'grype' } });
}

/** One vulnerability for each package. It names no version, only the range below the fix. */
export function npmAuditReport(flaws: Flaw[]) {
  const entries = complete(flaws).map(({ id, name, fixed }, source) => {
    const via = [
      { source, name, url: `https://example.org/advisories/${id}`, severity: 'high', range: `<${fixed}` },
    ];
    return [name, { name, via }];
  });
  return JSON.stringify({ auditReportVersion: 2, vulnerabilities: Object.fromEntries(entries) });
}

/** The first package is on line 4, and each takes one line. `a/node_modules/b` is a nested one. */
export function packageLock(versions: Record<string, string> = { widget: '1.0.0' }) {
  const lines = Object.entries(versions).map(
    ([name, version]) => `    "node_modules/${name}": { "version": "${version}" }`,
  );
  return `{\n  "lockfileVersion": 3,\n  "packages": {\n${lines.join(',\n')}\n  }\n}\n`;
}
