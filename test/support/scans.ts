/** A package-lock.json for a manifest. Each package is `[version, ...the names that it needs]`. */
export function npmLockfile(manifest: string, locked: Record<string, string[]>) {
  const entries = Object.entries(locked).map(([name, [version, ...needs]]) => [
    `node_modules/${name}`,
    {
      version,
      resolved: `https://registry.example.org/${name}/-/${name}-${version}.tgz`,
      integrity: `sha512-${'A'.repeat(86)}==`,
      dependencies: Object.fromEntries(needs.map((need) => [need, '*'])),
    },
  ]);
  const packages = { '': JSON.parse(manifest), ...Object.fromEntries(entries) };
  return JSON.stringify({ lockfileVersion: 3, packages }, null, 2);
}

/** Each finding is `[id, package, version, fixed version, description]`. */
export function trivyReport(target: string, type: string, findings: string[][]) {
  const Vulnerabilities = findings.map(
    ([VulnerabilityID, PkgName, InstalledVersion, FixedVersion, Description]) => ({
      VulnerabilityID,
      PkgName,
      InstalledVersion,
      FixedVersion,
      Description,
    }),
  );
  return JSON.stringify({
    SchemaVersion: 2,
    Results: [{ Target: target, Class: 'lang-pkgs', Type: type, Vulnerabilities }],
  });
}
