import { emptyAdvisory } from '../model/advisory';
import type { Answer } from '../model/answer';
import { findingIds, type LocatedFinding } from '../model/findings';
import { listAdvisoryFixes } from '../advisories/affected';
import { fixedVersion } from '../ecosystems/fixedVersions';

/**
 * Takes a finding's fixes from its advisory if its report names none. npm audit names none for a range
 * that ends in `<=`.
 */
export function withAdvisoryFixes(
  located: LocatedFinding,
  answers: ReadonlyMap<string, Answer>,
): LocatedFinding {
  const { ecosystem, version, origin } = located;
  const name = located.packageName;
  if (located.fixedVersions.length > 0 || origin !== 'project' || !ecosystem || !name) {
    return located;
  }
  // The dependency check has read the whole advisory. An answer lacks its list of affected versions.
  if (located.matches.some(({ report }) => report === null)) {
    return located;
  }
  const affected = findingIds(located).flatMap((id) => answers.get(id)?.advisory?.affected ?? []);
  const fixedVersions = listAdvisoryFixes({ ...emptyAdvisory(''), affected }, { ecosystem, name, version });
  if (fixedVersions.length === 0) {
    return located;
  }
  const remediation = `Fixed in ${fixedVersions.join(', ')}.`;
  return {
    ...located,
    fixedVersions,
    fixedVersion: fixedVersion(ecosystem, fixedVersions),
    hasFix: true,
    remediation,
  };
}
