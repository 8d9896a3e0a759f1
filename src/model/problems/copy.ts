import { type SourceName, sourceTitle } from '../sources';
import { count } from '../wording';

interface FeedFailure {
  readonly source: SourceName;
  readonly cause: string;
}

interface BadRecords {
  /** The file, as the subject of a sentence. */
  readonly input: string;
  readonly unit: 'line' | 'record';
  readonly amount: number;
  /** How many of them have a problem of their own. */
  readonly listed: number;
}

/** What a sync of the offline copy left out, or could not bring up to date. */
export const COPY_PROBLEMS = {
  'sync-feed-outdated': ({ cause, asOf }: FeedFailure & { asOf: string }) =>
    `${cause} Its data of ${asOf} was used.`,
  'sync-feed-missing': ({ cause, source }: FeedFailure) =>
    `${cause} The offline copy does not include ${sourceTitle(source)}${source === 'kev' ? ', so exploitation is not checked' : ''}.`,
  'sync-nvd-changes-reset': () =>
    "NVD's list of recent changes is empty or was reset, so its yearly files were used. They can be a day old.",
  'sync-bad-records': ({ input, unit, amount, listed }: BadRecords) =>
    `${input} has ${count(amount, `bad ${unit}`)}.${amount > listed ? ` The first ${listed} follow.` : ''}`,
  'sync-bad-record': ({ place, cause }: { place: string; cause: string }) => `Skipped ${place}: ${cause}.`,
  'sync-repeated-ids': ({ input, amount }: { input: string; amount: number }) =>
    `${input} has ${count(amount, 'repeated id')}. The last line for an id is used.`,
  'sync-store-warning': ({ cause }: { cause: string }) => cause,
  'sync-service-notice': ({ text }: { text: string }) => `The service says: ${text}`,
};
