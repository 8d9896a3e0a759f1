import { hasFix } from '../ecosystems/fixedVersions';
import { fromFixes, targetVersion } from '../ecosystems/targetVersion';
import type { LocatedFinding } from '../model/findings';

/** The target of one package and version, as far as its findings tell. A step also avoids its other advisories. */
export function commonFix(findings: readonly LocatedFinding[]): string | undefined {
  const { ecosystem = null, version: installed = null } = findings[0] ?? {};
  const lists = new Map(findings.map(({ fixedVersions }) => [fixedVersions.join(), fixedVersions]));
  const wanted = [...lists.values()].map((fixes) => fromFixes(ecosystem, fixes));
  return targetVersion({ ecosystem, installed, wanted });
}

export function isFixedIn(version: string, { ecosystem, fixedVersions }: LocatedFinding): boolean {
  return hasFix(ecosystem, version, fixedVersions);
}
