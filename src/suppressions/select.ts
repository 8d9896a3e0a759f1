import { type LocatedFinding, reportedIdsOf } from '../model/findings';
import { nameKey } from '../ecosystems/names';
import { normalId } from './read';

/** The findings that are known by an id, and are in a package if one is named. Both are as a user types them. */
export function selectFindings(
  findings: readonly LocatedFinding[],
  id: string,
  packageName?: string,
): LocatedFinding[] {
  const wanted = normalId(id).toLowerCase();
  return findings.filter(
    (finding) =>
      reportedIdsOf(finding).some((each) => each.toLowerCase() === wanted) &&
      (packageName === undefined || hasPackage(finding, packageName)),
  );
}

function hasPackage({ finding, ecosystem, matches }: LocatedFinding, wanted: string): boolean {
  const names = [finding.affected_package, ...matches.map(({ name }) => name)];
  return names.some((name) => name && nameKey(ecosystem, name) === nameKey(ecosystem, wanted));
}
