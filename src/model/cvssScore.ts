import { cvssLibrary } from '../base/lazyLibraries';

/** Far longer than a vector with every metric. */
const MAX_VECTOR_LENGTH = 300;

/** The base score of a CVSS 2, 3 or 4 vector. Null if it is not a complete and valid one. */
export function cvssBaseScore(vector: string): number | null {
  try {
    return vector.length <= MAX_VECTOR_LENGTH ? (calculate(vector) ?? null) : null;
  } catch {
    return null;
  }
}

function calculate(vector: string): number | undefined {
  const { Cvss2, Cvss3P0, Cvss3P1, Cvss4P0 } = cvssLibrary();
  if (vector.startsWith('CVSS:4.0')) {
    // Here the library's `base` also counts threat metrics.
    const cvss = new Cvss4P0(vector);
    return cvss.isBaseFullyDefined() ? cvss.calculateScores().baseMetricsOnly : undefined;
  }
  const Version3 = vector.startsWith('CVSS:3.0') ? Cvss3P0 : Cvss3P1;
  const cvss = vector.startsWith('CVSS:3') ? new Version3(vector) : new Cvss2(vector);
  return cvss.isBaseFullyDefined() ? cvss.calculateScores().base : undefined;
}
