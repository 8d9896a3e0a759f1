import type { IgnoreFormatName } from '../../../src/suppressions/kinds';
import { readIgnoreList } from '../../../src/suppressions/read';

export const TODAY = '2026-03-01';
export const [A, B, C] = ['CVE-2020-1001', 'CVE-2020-1002', 'CVE-2020-1003'];
export const GHSA = 'GHSA-2222-3333-4444';

export const read = (format: IgnoreFormatName, text: string) => readIgnoreList(format, text, TODAY);

export const xml = (body: string) =>
  `<?xml version="1.0"?>\n<suppressions xmlns="https://jeremylong.github.io/DependencyCheck/dependency-suppression.1.3.xsd">${body}</suppressions>\n`;

export const vex = (statements: object[], indent?: number | string) =>
  JSON.stringify(
    { '@context': 'https://openvex.dev/ns/v0.2.0', timestamp: '2025-05-05T00:00:00Z', statements },
    null,
    indent,
  );

const STATEMENTS = [
  {
    vulnerability: { name: 'GO-2020-0001', aliases: [A] },
    products: [{ '@id': 'pkg:oci/shop', subcomponents: [{ '@id': 'pkg:npm/left' }] }],
    status: 'not_affected',
    justification: 'vulnerable_code_not_present',
  },
  { vulnerability: { name: 'CVE-2020-9999' }, status: 'affected' },
  { vulnerability: B, status: 'fixed', timestamp: '2021-02-03T23:00:00-05:00', status_notes: 'Patched' },
];

/** A file of each format, with its name, as people usually write it. */
export const SAMPLES: Record<IgnoreFormatName, [name: string, text: string]> = {
  trivy: [
    '.trivyignore',
    `# Accepted risks
#
# Only the tests use it,
# unlike CVE-2020-9999
${A}
${B} exp:2027-01-01
# No fix yet
ALAS2023-2024-500 # reviewed:2024-02-03

${C}
AVD-AWS-0086
DS002
KSV-0014
aws-access-key-id
GPL-3.0
Unicode-DFS-2016
`,
  ],
  trivyYaml: [
    '.trivyignore.yaml',
    `vulnerabilities:
  - id: ${A}
    paths: ["**/yarn.lock"]
    purls:
      - "pkg:npm/left"
    statement: |
      Not # reachable
  # reviewed:2024-02-03
  - id: "${B}"
    expired_at: 2027-01-01T10:00:00Z
  - id: ${C} # Vendored
secrets:
  - id: CVE-2020-9999
`,
  ],
  grype: [
    '.grype.yaml',
    `ignore:
- vulnerability: ${A}
  reason: 'Unused, reviewed:2024-02-03'
  package:
    name: left
    type: npm
- fix-state: wont-fix
- vulnerability: ${GHSA} # Capped at 2.6,
                                     # as 2.7 needs more
- vulnerability: ${B}
fail-on-severity: high
`,
  ],
  osvScanner: [
    'osv-scanner.toml',
    `[[IgnoredVulns]]
id = "${GHSA}"
ignoreUntil = 2027-01-01 # Next audit
reason = """
Server side \\
only"""

# Vendored
[[IgnoredVulns]]
id = '${A}'

[[PackageOverrides]]
name = "left"
ignore = true
`,
  ],
  dependencyCheck: [
    'config/owasp.xml',
    xml(`
  <!-- Section -->
  <suppress until="2027-01-01Z">
    <notes><![CDATA[ Unlike <CVE-2020-9999> ]]></notes>
    <packageUrl regex="true">^pkg:maven/org\\.left/.*$</packageUrl>
    <cve>${A}</cve> <!-- reviewed:2024-02-03 -->
    <cve>${B}</cve>
    <!-- <cve>CVE-2020-9998</cve> -->
  </suppress>
  <suppress>
    <vulnerabilityName regex="true">^CVE\\-2020-(1003|1004)$</vulnerabilityName>
  </suppress>
  <suppress><cpe>cpe:/a:left:right</cpe></suppress>
  <suppress><vulnerabilityName regex="true">CVE-2019-.*</vulnerabilityName></suppress>
`),
  ],
  openVex: ['shop.openvex.json', vex(STATEMENTS, 2)],
  snyk: [
    '.snyk',
    `version: v1.25.0
ignore:
  SNYK-JS-LEFT-100:
    - '*':
        reason: No fix
        expires: 2027-01-01T00:00:00.000Z
        created: 2021-02-03T10:00:00.000Z
  'npm:right:20160119':
    - 'tool > right':
        reason: Tooling
        expires: '2020-01-01T00:00:00.000Z'
    - other > right@1.0.0:
        reason: Tooling
patch: {}
`,
  ],
  bundlerAudit: [
    '.bundler-audit.yml',
    `---
ignore:
  # Client side
  - ${A}
  - "${B}"

  - ${A}
`,
  ],
  cargoAudit: [
    '.cargo/audit.toml',
    `[advisories]
ignore = [
    # Never compiled
    "RUSTSEC-2020-0001",
    "RUSTSEC-2020-0002" # Unmaintained
]

[output]
quiet = false
`,
  ],
  pnpmManifest: [
    'package.json',
    JSON.stringify(
      { description: 'CVE-2020-9999', pnpm: { auditConfig: { ignoreCves: [A, B], ignoreGhsas: [GHSA] } } },
      null,
      '\t',
    ),
  ],
  pnpmWorkspace: [
    'pnpm-workspace.yaml',
    `packages:
    - a
auditConfig:
    ignoreGhsas:
        # Tooling
        - ${GHSA}
catalog: {}
`,
  ],
};

/** Less usual layouts, which edits must keep sound too. */
export const LAYOUTS: [IgnoreFormatName, string][] = [
  ['trivy', ''],
  ['trivy', `  ${A}#why\n\t${B}\texp:2020-01-01`],
  ['trivy', `# reviewed:2020-01-01\n${A}\n${B}\n# Other\n${C}\n# The end`],
  [
    'trivy',
    `${A} unused reviewed:2020-01-01\n# ${B} # reviewed:2020-01-01\n${C} exp:2020-01-01 why # Note\n`,
  ],
  ['trivyYaml', ''],
  ['trivyYaml', 'vulnerabilities:\n  # - id: CVE-2020-9999\n'],
  ['trivyYaml', 'vulnerabilities: [] # None\nsecrets: ~'],
  ['trivyYaml', `vulnerabilities: [{id: ${A}, paths: [a]}, {id: "${B}"}]`],
  [
    'trivyYaml',
    `vulnerabilities:\n  -\n    id: ${A}\n    expired_at:\n  - statement: "Two\n      lines"\n    id: ${B}\n  - statement: >\n      Folded\n    id: ${C}`,
  ],
  ['grype', '# Settings\noutput: json\n'],
  ['grype', 'ignore: null\n'],
  ['grype', `ignore:\n  - { vulnerability: ${A}, package: { name: a } } # One\n  - "vulnerability": ${B}\n`],
  ['osvScanner', ''],
  ['osvScanner', `IgnoredVulns = [{ id = "${A}" }, { id = "${B}", ignoreUntil = 2020-01-01T00:00:00Z }]`],
  ['osvScanner', `IgnoredVulns = [\n  { id = "${A}" },\n]\n`],
  ['osvScanner', `[[ignoredVulns]]\n  ID = "${A}"\n[[ignoredVulns]]\n  id = "${B}"`],
  ['dependencyCheck', ''],
  [
    'dependencyCheck',
    xml(
      `<suppress><cve>${A}</cve><cve>${B}</cve></suppress><!-- reviewed:2020-01-01 --><suppress until='2020-01-01'><cve> ${C} </cve></suppress>`,
    ),
  ],
  ['dependencyCheck', '<s:suppressions xmlns:s="urn:dependency-suppression"/>'],
  [
    'dependencyCheck',
    xml(
      `\n<suppressionGroup name="g" until="2027-01-01Z">\n<!-- reviewed:2020-01-01 -->\n<suppress>\n<cpe>c</cpe>\n<cve>${A}</cve>\n</suppress>\n</suppressionGroup>\n`,
    ),
  ],
  ['openVex', ''],
  ['openVex', vex(STATEMENTS)],
  ['openVex', vex([], 4)],
  ['snyk', ''],
  ['snyk', 'version: v1\nignore: []\n'],
  ['snyk', 'version: v1\nignore: {}\n'],
  ['snyk', `{ "ignore": { "${A}": [{ "*": { "reason": "r" } }], "${B}": [{ "*": {} }] } }`],
  ['bundlerAudit', '---\n'],
  ['bundlerAudit', 'ignore: {}\n'],
  ['bundlerAudit', `# reviewed:2020-01-01\nignore: [${A}, '${B}', ${C}] # Old\n`],
  ['bundlerAudit', `ignore: [\n  ${A},\n  ${B}\n  ]\n`],
  ['cargoAudit', ''],
  ['cargoAudit', '[advisories] # Mine\nseverity_threshold = "low"\n'],
  ['cargoAudit', '[advisories]\nignore = []\n'],
  ['cargoAudit', `[advisories]\nignore = ["${A}", "${B}", "${C}"] # reviewed:2020-01-01`],
  ['cargoAudit', `advisories.ignore = [ "${A}"\n  , "${B}"\n]`],
  ['pnpmManifest', '{\n  "name": "a"\n}\n'],
  ['pnpmManifest', `{"pnpm":{"auditConfig":{"ignoreCves":["${A}","${B}"]}}}`],
  ['pnpmWorkspace', 'packages:\n  - a'],
  ['pnpmWorkspace', `auditConfig: { ignoreCves: [${A}] }\n`],
];

export const ALL = [
  ...Object.entries(SAMPLES).map(([format, [, text]]) => [format, text]),
  ...LAYOUTS,
] as typeof LAYOUTS;
