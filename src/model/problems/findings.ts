import type { ErrorKind } from '../../base/errors';
import { count } from '../wording';

/** A rule's values, as JSON. */
interface PolicyChange {
  readonly member: string;
  readonly from?: string;
  readonly to?: string;
}

export const FINDING_PROBLEMS = {
  'origin-failed': (problem: { title: string; cause: string; kind?: ErrorKind }) =>
    `The ${problem.title} could not be checked. ${problem.cause}`,
  'not-a-report': () => 'It lists dependencies, and is not a scanner report. Check it with --osv.',
  'nothing-checked': () => 'No report was read and no lockfile was checked, so this is not a clean result.',
  'no-report-read': () => 'No scanner report has been read.',
  'service-not-searched': ({ cause }: { cause: string }) => `The service was not searched. ${cause}`,
  'only-service-searched': ({ cause }: { cause: string }) => `Only the service was searched. ${cause}`,
  'query-undecided': ({ key, amount }: { key: string; amount: number }) =>
    `The query leaves out ${count(amount, 'finding')} whose "${key}" is unknown. To keep those, negate the opposite, as in -dev:true.`,
  'age-unknown': ({ amount }: { amount: number }) =>
    `${count(amount, 'finding counts', 'findings count')} as new, as git can't tell what was there before: the report or lockfile is not committed, or its old version can't be read.`,
  'policy-changed': ({ changes, isNew }: { changes: readonly PolicyChange[]; isNew: boolean }) =>
    `This change ${isNew ? 'adds the policy, and is judged by the defaults' : 'edits the policy, and is judged by the earlier one'}: ` +
    `${changes.map(({ member, from = 'unset', to = 'unset' }) => `${member} from ${from} to ${to}`).join('; ')}.`,
  'policy-invalid': ({ cause }: { cause: string }) =>
    `The policy cannot be used, so the gate fails, and no package name is sent. ${cause}`,
  'policy-not-applied': () =>
    'Of this policy, only "private" was applied, as it is below the checked folder. To apply all of it, add its folder to the paths.',
  'policy-repaired': () => 'The policy at the merge base is not valid, so this change is judged by its own.',
  'gate-lacks-exploitation': ({ floor }: { floor: string }) =>
    `--fail-on ${floor} cannot pass: exploitation not checked.`,
  'gate-data-too-old': ({ floor }: { floor: string }) =>
    `--fail-on ${floor} cannot pass on data that is over the age limit, which --max-age sets.`,
  'gate-lacks-source': ({ floor }: { floor: string }) =>
    `--fail-on ${floor} cannot pass: a source that it needs is unavailable.`,
};
