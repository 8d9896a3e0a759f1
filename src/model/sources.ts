/**
 * What every layer knows of a source. The keys are what a record's `missingSources` lists. `worstVerdict` is the
 * worst verdict that its data can cause, or null if it only adds detail. Worst first.
 */
const SOURCES = {
  service: { title: 'The service', worstVerdict: 'exploited' },
  kev: { title: 'KEV', worstVerdict: 'exploited' },
  // These two can lead from one id to another, which may be exploited.
  osv: { title: 'OSV', worstVerdict: 'exploited' },
  'cve-list': { title: 'CVE List', worstVerdict: 'exploited' },
  epss: { title: 'EPSS', worstVerdict: 'likely' },
  metasploit: { title: 'Metasploit', worstVerdict: 'exploit-available' },
  'exploit-db': { title: 'Exploit-DB', worstVerdict: 'exploit-available' },
  nvd: { title: 'NVD', worstVerdict: null },
  'poc-in-github': { title: 'PoC-in-GitHub', worstVerdict: null },
  cwe: { title: 'CWE', worstVerdict: null },
} as const;

export type SourceName = keyof typeof SOURCES;
export type FeedName = Exclude<SourceName, 'service'>;

/** The sources whose expired data was used, each with the time when it last confirmed that data. */
export type StaleSources = Readonly<Partial<Record<SourceName, number>>>;

export function isSourceName(name: string): name is SourceName {
  return Object.hasOwn(SOURCES, name);
}

export const SOURCE_NAMES: readonly SourceName[] = Object.keys(SOURCES).filter(isSourceName);

export function sourceTitle(source: SourceName): string {
  return SOURCES[source].title;
}

/** A gate needs every source that can reach its verdict. */
export function worstVerdictFrom(source: SourceName): (typeof SOURCES)[SourceName]['worstVerdict'] {
  return SOURCES[source].worstVerdict;
}

/** Without such a source, a verdict may be too low. */
export function affectsVerdict(source: SourceName | undefined): boolean {
  return source !== undefined && worstVerdictFrom(source) !== null;
}
