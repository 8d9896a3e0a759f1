import type { CveRecord, Cvss } from './records';

export const CVSS_BANDS = ['None', 'Low', 'Medium', 'High', 'Critical'] as const;
export type CvssBand = (typeof CVSS_BANDS)[number];

export interface RatedCvss {
  readonly version: string | null;
  readonly score: number;
  readonly band: CvssBand;
  readonly sources: readonly string[];
}

export interface CvssMetric {
  /** The member of `metrics`, such as `attack_vector`. */
  readonly key: string;
  readonly name: string;
  readonly value: string;
}

type MetricTable = Record<string, [key: string, values: Record<string, string>]>;

const LEVEL = { N: 'None', L: 'Low', M: 'Medium', H: 'High' };
const V2_IMPACT = { N: 'None', P: 'Partial', C: 'Complete' };

const V3: MetricTable = {
  AV: ['attack_vector', { N: 'Network', A: 'Adjacent', L: 'Local', P: 'Physical' }],
  AC: ['attack_complexity', LEVEL],
  PR: ['privileges_required', LEVEL],
  UI: ['user_interaction', { N: 'None', R: 'Required', P: 'Passive', A: 'Active' }],
  S: ['scope', { U: 'Unchanged', C: 'Changed' }],
  C: ['confidentiality', LEVEL],
  I: ['integrity', LEVEL],
  A: ['availability', LEVEL],
};

const V2: MetricTable = {
  ...V3,
  Au: ['authentication', { N: 'None', S: 'Single', M: 'Multiple' }],
  C: ['confidentiality', V2_IMPACT],
  I: ['integrity', V2_IMPACT],
  A: ['availability', V2_IMPACT],
};

// In 4.0, `S` is Safety and no base metric: there is no scope.
const V4: MetricTable = {
  ...V3,
  S: ['scope', {}],
  AT: ['attack_requirements', { N: 'None', P: 'Present' }],
  VC: ['confidentiality', LEVEL],
  VI: ['integrity', LEVEL],
  VA: ['availability', LEVEL],
  SC: ['subsequent_confidentiality', LEVEL],
  SI: ['subsequent_integrity', LEVEL],
  SA: ['subsequent_availability', LEVEL],
};

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** NVD names an organization that has no mail address by its UUID. This one gives most of those scores. */
const ORGANIZATIONS = new Map([['134c704f-9b21-4f2e-91b3-4a467353bcc0', 'CISA-ADP']]);

/** Who gave the score, as far as that can be said in words. */
export function sourceNames({ sources }: Cvss): string[] {
  const names = (sources ?? []).map((source) => ORGANIZATIONS.get(source) ?? source);
  return [...new Set(names)].filter((name) => !UUID.test(name));
}

export function cvssVersion(entry: Cvss): string | null {
  return entry.version ?? /^CVSS:(\d\.\d)/.exec(entry.vector ?? '')?.[1] ?? null;
}

function versionNumber(version: string | null): number {
  return Number(/\d(\.\d)?/.exec(version ?? '')?.[0] ?? 0);
}

/** 2, 3 or 4; 0 when the entry doesn't say. */
export function cvssMajor(entry: Cvss): number {
  return Math.floor(versionNumber(cvssVersion(entry)));
}

export function metricsFromVector(vector: string): Record<string, string> {
  const table = vector.startsWith('CVSS:4') ? V4 : vector.includes('Au:') ? V2 : V3;
  const metrics: Record<string, string> = {};
  for (const [, code = '', letter = ''] of vector.matchAll(/\b([A-Z][A-Zu]?):([A-Z])\b/g)) {
    const [key, values] = table[code] ?? [];
    const value = values?.[letter];
    if (key && value) {
      metrics[key] = value;
    }
  }
  return metrics;
}

/** An entry's base metrics in words. The vector fills in what the entry doesn't spell out. */
export function describeMetrics(entry: Cvss): CvssMetric[] {
  const spelled = Object.entries(entry.metrics ?? {}).flatMap(([key, value]) =>
    value && typeof value === 'string' ? [[key, value] as const] : [],
  );
  const metrics = new Map([...Object.entries(metricsFromVector(entry.vector ?? '')), ...spelled]);
  return [...metrics].map(([key, value]) => ({ key, name: titleCase(key), value: titleCase(value) }));
}

function titleCase(text: string): string {
  return text.replaceAll('_', ' ').replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
}

export function rateCvss(entry: Cvss): RatedCvss | null {
  const { score } = entry;
  if (score == null) {
    return null;
  }
  // Version 2 has only three bands.
  const isV2 = cvssMajor(entry) === 2;
  const band =
    score >= 9 && !isV2
      ? 'Critical'
      : score >= 7
        ? 'High'
        : score >= 4
          ? 'Medium'
          : score > 0 || isV2
            ? 'Low'
            : 'None';
  return { version: cvssVersion(entry), score, band, sources: sourceNames(entry) };
}

/** The entry that is shown for a record: of the newest major version, the highest score. */
export function mainCvss(record: Pick<CveRecord, 'cvss'>): RatedCvss | null {
  const [main] = (record.cvss ?? [])
    .filter((entry) => entry.score != null)
    .sort((a, b) => cvssMajor(b) - cvssMajor(a) || (b.score ?? 0) - (a.score ?? 0));
  return main ? rateCvss(main) : null;
}
