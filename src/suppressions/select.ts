import { type LocatedFinding, reportedIds } from '../model/findings';
import { packageNameKey } from '../ecosystems/names';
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
      reportedIds(finding).some((each) => each.toLowerCase() === wanted) &&
      (packageName === undefined || hasPackage(finding, packageName)),
  );
}

function hasPackage({ packageName, ecosystem, matches }: LocatedFinding, wanted: string): boolean {
  const names = [packageName, ...matches.map(({ name }) => name)];
  return names.some((name) => name && packageNameKey(ecosystem, name) === packageNameKey(ecosystem, wanted));
}
