import { tempFolder } from './temp';

export const HOSTILE =
  '<script>document.title="run"</script><img src=x onerror=alert(1)> [click](command:workbench.action.quit) **bold**';
const SCRIPT_URL = 'javascript:alert(1)';
const VECTOR = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H';

export const PANEL_IDS = {
  whole: 'CVE-2024-900101',
  hostile: 'CVE-2024-900102',
  huge: 'CVE-2024-900103',
  slow: 'CVE-2024-900104',
  rejected: 'CVE-2024-900105',
  finding: '00000000-0000-4000-8000-000000000001',
  hostileFinding: '00000000-0000-4000-8000-000000000002',
};

const day = (offset: number) => new Date(Date.UTC(2026, 6, 1 - offset)).toISOString();
const score = (value: number, offset = 0) => ({ score: value, percentile: 0.98, computed_at: day(offset) });
const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, at) => make(at));
const fields = (names: string, value: unknown) =>
  Object.fromEntries(names.split(' ').map((name) => [name, value]));
const jsonLines = (values: unknown[]) => values.map((value) => JSON.stringify(value)).join('\n');

const whole = {
  identifier: PANEL_IDS.whole,
  description: `A crafted header lets a remote user run code. The fix for ${PANEL_IDS.slow} was incomplete.`,
  cvss: [
    { version: '3.1', score: 9.8, vector: VECTOR, sources: ['vendor'] },
    { version: '2.0', score: 7.5, vector: 'AV:N/AC:L/Au:N/C:P/I:P/A:P', sources: ['nvd'] },
    { version: '4.0', score: 9.3, vector: 'CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N' },
  ],
  references: times(20, (index) => `https://example.org/advisories/${index}`),
  has_exploitation_activity: true,
  exploitation_activity: { '0_to_7_days': false, '8_to_30_days': true, '31_to_90_days': null, alltime: true },
  tags: { outcome: ['code execution'], actor: [] },
  cwes: [{ identifier: 'CWE-502', name: 'Deserialization of Untrusted Data' }],
  published_at: day(40),
  known_exploited_added_at: day(10),
  scanner_vulnerability_count: 1234,
  exploits: {
    framework_modules: [
      { name: 'Header code execution', fullname: 'exploit/header', disclosure_date: '2026-06-01' },
    ],
    exploit_archive: [{ description: 'Header overflow', url: 'https://example.org/exploits/1' }],
    code_repos: [{ repo: 'example/poc', prediction: 0.9, url: 'https://example.org/poc' }],
  },
  scores: { epss_v4: score(0.021, 17), epss_v5: score(0.64) },
  platforms: [{ vendor: 'example', product: 'web_server' }],
  exploitation_activity_source_count: 2,
  cve_lens: { kev: { due_date: '2026-07-12', required_action: 'Apply the update.', ransomware: true } },
};

const hostile = {
  identifier: PANEL_IDS.hostile,
  ...fields('description extra', HOSTILE),
  cvss: [
    { version: HOSTILE, score: 5, vector: HOSTILE, metrics: { [HOSTILE]: HOSTILE }, sources: [HOSTILE] },
  ],
  references: [SCRIPT_URL, 'command:workbench.action.quit', 'file:///etc/hosts', HOSTILE],
  exploitation_activity: { [HOSTILE]: true },
  tags: { [HOSTILE]: [HOSTILE] },
  cwes: [fields('identifier name description category_name category_id', HOSTILE)],
  exploits: {
    framework_modules: [{ ...fields('name fullname description', HOSTILE), url: SCRIPT_URL }],
    exploit_archive: [HOSTILE, { description: HOSTILE, url: SCRIPT_URL }],
    code_repos: [{ repo: HOSTILE, url: SCRIPT_URL }],
  },
  scores: { [HOSTILE]: score(0.5) },
  platforms: [fields('vendor product', HOSTILE)],
  cve_lens: { kev: fields('required_action name', HOSTILE) },
};

/** With markup in its dates too, which `cve-lens serve` refuses to host. */
export const hostileRecord = {
  ...hostile,
  ...fields('reserved_at published_at known_exploited_added_at', HOSTILE),
  exploits: {
    ...hostile.exploits,
    framework_modules: hostile.exploits.framework_modules.map((each) => ({ ...each, mod_time: HOSTILE })),
  },
};

/** About 690 KB, the size of the largest real record. */
export const hugeRecord = {
  identifier: PANEL_IDS.huge,
  description: 'A long account of the fault. '.repeat(1500),
  references: times(6000, (index) => `https://example.org/security/advisories/archive/${index}`),
  platforms: times(7200, (index) => ({ vendor: 'example', product: `router_${index}` })),
  scores: { epss_v5: score(0.01) },
};

const scoreChange = (identifier: string, offset: number, old: object, now: object) => ({
  identifier,
  diff: { scores: { old, new: now } },
  generated_at: day(offset),
});

/** A data folder for `cve-lens serve`, with a record for each thing that a panel must cope with. */
export function panelDataFolder() {
  const { identifier } = whole;
  const lowPrivileges = { ...whole.cvss[0], score: 8.8, vector: VECTOR.replace('PR:N', 'PR:L') };
  const hostileTexts =
    'title description scan_output remediation asset_display_name state severity vendor service';
  return tempFolder({
    'cves.jsonl': jsonLines([
      whole,
      hostile,
      hugeRecord,
      { identifier: PANEL_IDS.slow, description: 'The slow one.' },
      { identifier: PANEL_IDS.rejected, replacement_cve: identifier, cve_lens: { state: 'rejected' } },
    ]),
    'findings.jsonl': jsonLines([
      {
        finding_id: PANEL_IDS.finding,
        title: 'Outdated web server',
        asset_display_name: 'gateway',
        port: 8443,
        scan_output: 'Server: example/1.0',
        cve_identifiers: [PANEL_IDS.huge, identifier],
      },
      {
        finding_id: PANEL_IDS.hostileFinding,
        ...fields(hostileTexts, HOSTILE),
        vulnerability_url: SCRIPT_URL,
        cve_identifiers: [PANEL_IDS.hostile],
      },
    ]),
    'malware.jsonl': jsonLines([
      { identifier, md5: 'a'.repeat(32), sha1: 'b'.repeat(40), sha256: 'c'.repeat(64) },
      { identifier: hostile.identifier, md5: HOSTILE },
    ]),
    'critical_indicators.jsonl': jsonLines([
      {
        identifier,
        scoring_model: 'epss_v5',
        critical_indicators_data: {
          Vendor: { weight_category: '-1', weight: '-0.2', detail: 'NA' },
          Exploitation: { weight_category: '2', weight: '0.8', detail: 'Seen this month' },
        },
      },
      {
        identifier: hostile.identifier,
        scoring_model: HOSTILE,
        critical_indicators_data: { [HOSTILE]: fields('weight_category weight detail', HOSTILE) },
      },
    ]),
    'score_history.jsonl': jsonLines([
      {
        identifier,
        scores: {
          epss_v4: times(20, (at) => score(0.021, 17 + at)),
          epss_v5: times(17, (at) => score(0.64, at)),
        },
      },
      { identifier: hostile.identifier, scores: { [HOSTILE]: [score(0.5)] } },
      { identifier: PANEL_IDS.huge, scores: { epss_v5: times(2000, (at) => score((at % 97) / 100, at)) } },
    ]),
    'history.jsonl': jsonLines([
      { identifier, diff: { cvss: { old: [lowPrivileges], new: [whole.cvss[0]] } }, generated_at: day(30) },
      scoreChange(identifier, 16, { epss_v4: score(0.021) }, { epss_v5: score(0.64) }),
      { identifier: hostile.identifier, diff: { [HOSTILE]: { old: HOSTILE, new: 1 } }, generated_at: day(1) },
      ...times(2000, (at) => ({
        ...scoreChange(PANEL_IDS.huge, at, { epss_v5: score(0.01) }, { epss_v5: score(0.02) }),
        data: { ...whole, identifier: PANEL_IDS.huge },
      })),
    ]),
  });
}
