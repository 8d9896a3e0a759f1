import { count } from '../wording';

export const FIX_PROBLEMS = {
  'trial-failed': ({ tool, cause }: { tool: string; cause: string; lastLines: readonly string[] }) =>
    `The fixes could not be tried with ${tool}. ${cause}`,
  'fix-targets-unchecked': ({ packages }: { packages: number }) =>
    `The advisories of ${count(packages, 'package')} are unavailable, so a planned version may have others that the findings do not show. Check again after the upgrade.`,
};
