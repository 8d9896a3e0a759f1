import { type Answer, isLoading } from '../../model/answer';
import { LensError } from '../../base/errors';
import { describeProblem, isFailure } from '../../model/problems';
import type { CveRecord } from '../../model/records';
import { SECOND } from '../../base/time';
import type { TeamData } from './dataFolder';
import type { Copy } from '../../cve/copy/store/copy';
import type { CveLookUp } from '../../cve/lookUp/idLookUp';

/** How long the feeds that only add detail are waited for. NVD's rate limit can last half a minute. */
const DETAIL_TIMEOUT_MS = 1.5 * SECOND;

export interface RecordServices extends CveLookUp {
  readonly offline: boolean;
  readonly copy: Copy;
}

/** CVE records: the team's own where it has one, else those of the public feeds. */
export class Records {
  constructor(
    private readonly services: RecordServices,
    private readonly data: TeamData,
  ) {}

  /** Fails unless something is known of the CVE. */
  async one(id: string, signal: AbortSignal | undefined): Promise<CveRecord> {
    const own = this.data.cves.get(id);
    if (own) {
      return own;
    }
    const options = { depth: 'summary', priority: 'asked', signal } as const;
    const detailed = await this.services.lookUpOne(id, {
      ...options,
      depth: 'full',
      timeoutMs: DETAIL_TIMEOUT_MS,
    });
    const isPending = detailed.problems.filter(isFailure).some(isLoading);
    const answer = isPending ? await this.services.lookUpOne(id, options) : detailed;
    const [record] = answer.records;
    if (record?.state === 'not-found') {
      throw new LensError('not-found', `${id} was not found.`);
    }
    if (!record?.state) {
      throw this.nothingKnown(answer);
    }
    return record;
  }

  /** An answer for each id. A record that the feeds could not fill says so in `missingSources`. */
  async answers(ids: readonly string[], signal: AbortSignal | undefined): Promise<Map<string, Answer>> {
    const others = ids.filter((id) => !this.data.cves.has(id));
    const answers = await this.services.lookUp(others, { depth: 'summary', signal });
    for (const id of ids) {
      const own = this.data.cves.get(id);
      if (own) {
        answers.set(id, { id, records: [own], problems: [] });
      }
    }
    return answers;
  }

  private nothingKnown({ id, problems }: Answer): LensError {
    const { offline, copy } = this.services;
    // Offline, a data folder or a copy is all there will ever be, and asking again is no use.
    if (offline && (this.data.cves.size > 0 || copy.info())) {
      return new LensError('not-found', `${id} is not in the offline data.`);
    }
    const problem = problems
      .filter(({ source }) => source === 'cve-list')
      .map(describeProblem)
      .join(' ');
    return new LensError(
      offline ? 'offline' : 'unreachable',
      `Nothing is known about ${id}. ${problem}`.trim(),
    );
  }
}
