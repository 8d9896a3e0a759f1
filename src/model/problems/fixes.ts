import { count } from '../wording';
import type { ToolFailure } from './tools';

export const FIX_PROBLEMS = {
  'trial-failed': ({ tool, cause }: ToolFailure) => `The fixes could not be tried with ${tool}. ${cause}`,
  'fix-targets-unchecked': ({ packages }: { packages: number }) =>
    `The advisories of ${count(packages, 'package')} are unavailable, so a planned version may have others that the findings do not show. Check again after the upgrade.`,
};
