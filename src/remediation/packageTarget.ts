import { advisoriesOfPackage } from '../advisories/find';
import { matchPackages } from '../advisories/match';
import type { AdvisoryContext } from '../advisories/osvApi';
import { UNKNOWN_USAGE } from '../model/findings';
import type { PrivateName } from '../model/inventory';
import { stepTarget } from './steps';
import { knownVulnerabilities, type VulnerablePackage } from './vulnerabilities';

/**
 * The version that the fix plan would choose for a package outside any project. Undefined if that is not known.
 * @param fix The lowest version that fixes its findings.
 */
export async function findSafeTarget(
  context: AdvisoryContext,
  affected: VulnerablePackage,
  fix: string,
  privatePackages: readonly PrivateName[],
): Promise<string | undefined> {
  const { ecosystem, name } = affected;
  const options = { askOsv: true, privatePackages };
  const fixed = { ecosystem, name, version: fix, ...UNKNOWN_USAGE, file: '', line: 1, unchecked: null };
  const { matches, notChecked } = await matchPackages(context, [fixed], options);
  if (matches.length === 0) {
    return notChecked.length === 0 ? fix : undefined;
  }
  // Only now is it worth fetching every advisory of the package.
  const all = await advisoriesOfPackage(context, affected, options);
  const group = { packages: [affected], otherPackages: [] } as const;
  return all.notChecked
    ? undefined
    : stepTarget(group, 'unlikely', (each) => knownVulnerabilities(each, all.advisories)).to;
}
