import type { LocatedFinding } from '../model/findings';
import { hasFix, lowestFix } from '../ecosystems/fixedVersions';

/** The lowest version that fixes all that can be fixed among the findings on one package and version. */
export function commonFix(findings: readonly LocatedFinding[]): string | undefined {
  const { ecosystem = null, version = null } = findings[0] ?? {};
  const fixes = new Map(findings.map(({ fixedVersions }) => [fixedVersions.join(), fixedVersions]));
  fixes.delete('');
  const lists = [...fixes.values()];
  if (ecosystem !== null) {
    return lowestFix(ecosystem, version, lists);
  }
  // A system package's versions follow rules of their own, so only a fix that all name will do.
  return lists[0]?.find((fix) => lists.every((list) => list.includes(fix)));
}

export function isFixedIn(version: string, { ecosystem, fixedVersions }: LocatedFinding): boolean {
  return hasFix(ecosystem, version, fixedVersions);
}
