import { count, formatNumber } from '../wording';
import type { SourceFailure } from './sources';

/** Why one of the API's operations failed, or returned less than was asked for. */
export const CALL_PROBLEMS = {
  'call-failed': ({ failure }: { failure: SourceFailure }) => failure.message,
  'service-notice': ({ text }: { text: string }) => text,
  'plan-lacks-model': () => 'Your plan does not include the global model, so EPSS scores are used.',
  'server-has-no-copy': () =>
    'This covers only the CVEs that were looked up so far. Run "cve-lens sync" on the server to get them all.',
  'history-incomplete': ({ cause }: { cause: string }) =>
    `This history has only the points that were stored. ${cause}`,
  'served-report-unreadable': ({ name }: { name: string }) =>
    `${name} could not be read, so findings may be old or missing.`,
  'exploitation-unchecked': () =>
    'Exploitation was not checked for every finding, so a verdict may be too low.',
  'list-shortened': ({ limit }: { limit: number }) => `Only the first ${formatNumber(limit)} are listed.`,
  'records-skipped': ({ amount, first }: { amount: number; first: string }) =>
    `${count(amount, 'unreadable record')} skipped in the service's reply (${first}).`,
};
