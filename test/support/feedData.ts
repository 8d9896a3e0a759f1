export interface FixtureCve {
  description?: string;
  state?: 'REJECTED' | 'RESERVED';
  replacedBy?: string;
  vendor?: string;
  product?: string;
  cwe?: string;
  published?: string;
  /** `[score, vector]` in the CVE List. */
  cvss?: [number, string];
  /** The same, known to NVD alone. */
  nvdCvss?: [number, string];
  /** `[score, percentile]` on the feed's day. */
  epss?: [number, number];
  /** Scores by day. A request for a date gets the nearest earlier one. */
  pastEpss?: Record<string, number>;
  /** The day it was listed as exploited. */
  kev?: string;
  modules?: number;
  archived?: number;
  repos?: number;
}

export const CRITICAL = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H';
export const MEDIUM = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:L';

/** One id for each verdict and state. Only the first is a real CVE with its real data. */
export const IDS = {
  exploited: 'CVE-2021-44228',
  likely: 'CVE-2023-900001',
  exploitAvailable: 'CVE-2023-900002',
  unlikely: 'CVE-2023-900003',
  unscored: 'CVE-2023-900004',
  ratedByNvd: 'CVE-2015-900005',
  rejected: 'CVE-2023-900006',
  reserved: 'CVE-2026-900007',
  notFound: 'CVE-2023-900008',
  aliasOfExploited: 'GHSA-jfh8-c2jp-5v3q',
  withoutCve: 'GHSA-2222-3333-4444',
  malicious: 'MAL-2024-900009',
};

export function feedData() {
  const cves: Record<string, FixtureCve> = {
    [IDS.exploited]: {
      description:
        'Log4j looks up JNDI addresses found in log messages. That lets a remote user run code. Upgrade it.',
      vendor: 'Apache',
      product: 'Log4j2',
      cwe: 'CWE-502',
      published: '2021-12-10',
      cvss: [10, 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:C/C:H/I:H/A:H'],
      epss: [0.99999, 0.99999],
      kev: '2021-12-10',
      modules: 5,
      archived: 3,
      repos: 2,
    },
    [IDS.likely]: {
      cvss: [9.8, CRITICAL],
      epss: [0.64, 0.98],
      pastEpss: { '2023-06-01': 0.021, '2026-07-01': 0.5 },
    },
    [IDS.exploitAvailable]: { cvss: [9.8, CRITICAL], epss: [0.02, 0.85], archived: 1 },
    [IDS.unlikely]: { cvss: [5.3, MEDIUM], epss: [0.00357, 0.57299], repos: 1 },
    [IDS.unscored]: { cvss: [5.3, MEDIUM] },
    [IDS.ratedByNvd]: {
      nvdCvss: [7.5, 'AV:N/AC:L/Au:N/C:P/I:P/A:P'],
      epss: [0.001, 0.2],
      published: '2015-03-01',
    },
    [IDS.rejected]: { state: 'REJECTED', description: 'A duplicate.', replacedBy: IDS.likely },
    [IDS.reserved]: { state: 'RESERVED' },
  };
  /** OSV documents by id. */
  const advisories: Record<string, object> = {
    [IDS.aliasOfExploited]: { aliases: [IDS.exploited], summary: 'Remote code execution in Log4j' },
    [IDS.withoutCve]: { summary: 'A flaw that has no CVE' },
    [IDS.malicious]: { summary: 'Malicious code in left-padd' },
  };
  /** The advisory ids for `ecosystem|name|version`. */
  const matches: Record<string, string[]> = {};
  return { cves, advisories, matches, day: '2026-08-16' };
}
