import { count } from '../wording';

export const FIX_PROBLEMS = {
  'fix-targets-unchecked': ({ packages }: { packages: number }) =>
    `The advisories of ${count(packages, 'package')} are unavailable, so a planned version may have others that the findings do not show. Check again after the upgrade.`,
};
