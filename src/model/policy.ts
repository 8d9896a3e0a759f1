import { maxBy } from 'es-toolkit';
import type { Verdict } from './verdict';

export const POLICY_FILE_NAME = '.cve-lens.json';

/** The verdict at which `check` fails, if neither a flag nor a policy names one. */
export const DEFAULT_FAIL_ON: Verdict = 'likely';

/** A suppression that breaks one of these does not count. */
export interface SuppressionRules {
  readonly requireReason?: boolean;
  readonly maxDays?: number;
}

/** A team's rules, as its policy file has them. Globs count from the file's folder. */
export interface Policy {
  readonly failOn?: Verdict;
  readonly query?: string;
  readonly likelyThreshold?: number;
  readonly maxAgeDays?: number;
  readonly exclude?: readonly string[];
  readonly private?: readonly string[];
  readonly allowUnchecked?: readonly string[];
  readonly suppressions?: SuppressionRules;
}

export interface PolicyFile extends Policy {
  /** Absolute. It rules the folder that it is in. */
  readonly file: string;
  /** It is the policy of every checked path, so it also rules a lockfile above them. */
  readonly rulesAll?: boolean;
}

/** The nearest policy above a file. What has no file, such as a service's finding, gets the first. */
export function findPolicy(
  policies: readonly PolicyFile[],
  file: string | undefined,
): PolicyFile | undefined {
  return file === undefined
    ? policies[0]
    : maxBy(
        policies.filter(
          (policy) =>
            policy.rulesAll === true || file.startsWith(policy.file.slice(0, -POLICY_FILE_NAME.length)),
        ),
        (policy) => policy.file.length,
      );
}
