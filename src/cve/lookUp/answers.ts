import type { Advisory, Answer } from '../../model/answer';
import type { Log } from '../../base/log';
import type { CveRecord } from '../../model/records';
import { osv, toAdvisory } from '../feeds/osv';
import type { Copy } from '../copy/store/copy';
import type { ObservedHistory } from '../history';
import type { CachedSource } from './cachedSource';
import { readFeedRecord } from './feedRecords';
import type { IdLookUp, LookUpOptions } from './idLookUp';
import { LookUp } from './lookUp';
import type { SourceReading } from './reading';
import { Refresher } from './refresher';
import { readServiceRecord, serviceProblems, type ServiceRecords } from './serviceRecords';
import type { CveSources } from './sources';
import { canonicalId, isCveId, isOsvId } from '../../model/ids';
import { replacementIds } from '../../model/verdict';
import type { OsvAdvisory } from '../../model/advisory';

interface LocalAdvisories {
  /** The advisories with this id or alias, for each database. */
  withId(id: string): readonly { readonly advisories: readonly OsvAdvisory[] }[];
}

interface AnswerServices {
  readonly log: Log;
  readonly offline: boolean;
  readonly signal: AbortSignal;
  readonly sources: CveSources;
  readonly copy: Copy;
  readonly history: ObservedHistory;
  readonly advisoryDatabases: LocalAdvisories;
  /** With it, CVE records come from a service instead of the public feeds. */
  readonly service: ServiceRecords | undefined;
  /** Gets the id whose request has ended, or nothing if it was about all ids. */
  readonly onDidUpdate: (id?: string) => void;
}

/** Answers for ids, from the stores and the sources. */
export class CveAnswers implements IdLookUp {
  private readonly refresher: Refresher;
  private readonly advisories: CachedSource<Advisory>;

  constructor(private readonly services: AnswerServices) {
    this.refresher = new Refresher(services.log, services.onDidUpdate);
    this.advisories = services.sources.create(osv);
  }

  lookUp(ids: Iterable<string>, options: LookUpOptions = {}): Promise<Map<string, Answer>> {
    const { offline, service, history } = this.services;
    const context = {
      refresher: this.refresher,
      offline,
      read: (id: string, reading: SourceReading) => this.read(id, reading),
      onAnswers: (answers: readonly Answer[]) => {
        // A service keeps its own history, and listing the cache is not looking at a CVE.
        if (!service && !options.storedOnly && options.depth !== 'aliases') {
          history.observe(answers.flatMap(({ records }) => records));
        }
      },
    };
    return new LookUp([...new Set(ids)], context, options).run();
  }

  forgetFailures(): void {
    this.refresher.forgetFailures();
  }

  private read(id: string, reading: SourceReading): Answer {
    const { signal, service, sources, copy, advisoryDatabases } = this.services;
    signal.throwIfAborted();
    const readRecord = (cveId: string): CveRecord =>
      service
        ? readServiceRecord(cveId, reading, service, copy)
        : readFeedRecord(cveId, reading, sources, copy);
    const answer = readAnswer(id, readRecord, () =>
      readAdvisory(id, reading, this.advisories, advisoryDatabases),
    );
    const { copySource, staleSources, problems } = reading;
    const dated = (record: CveRecord): CveRecord => ({ ...record, staleSources });
    return {
      ...answer,
      ...(copySource && { copySource }),
      ...(staleSources && {
        staleSources,
        records: answer.records.map(dated),
        replacements: answer.replacements?.map(dated),
      }),
      problems: [...problems, ...(service ? serviceProblems(answer) : [])],
    };
  }
}

/** Real chains have one or two steps. A faulty source must not lead on without end. */
const MAX_REPLACEMENTS = 20;

/** Follows an id to its CVEs, and those to their replacements. */
function readAnswer(
  id: string,
  readRecord: (cveId: string) => CveRecord,
  findAdvisory: () => Advisory | null | undefined,
): Answer {
  const advisory = !isCveId(id) && isOsvId(id) ? findAdvisory() : undefined;
  const cveIds = new Set([id, ...(advisory?.aliases ?? []).map(canonicalId)].filter(isCveId));
  const records = [...cveIds].map(readRecord);
  const all = [...records];
  // The loop also visits what it appends.
  for (const record of all) {
    for (const next of replacementIds(record).filter(isCveId)) {
      if (!cveIds.has(next) && all.length < records.length + MAX_REPLACEMENTS) {
        cveIds.add(next);
        all.push(readRecord(next));
      }
    }
  }
  return { id, advisory, records, replacements: all.slice(records.length), problems: [] };
}

/** An id that a local database knows is answered from it, so the ids of its findings are not sent to OSV. */
function readAdvisory(
  id: string,
  reading: SourceReading,
  source: CachedSource<Advisory>,
  databases: LocalAdvisories,
): Advisory | null | undefined {
  const found = databases.withId(id).flatMap(({ advisories }) => advisories);
  const own = found.find((advisory) => advisory.id === id);
  const known = own ?? found.find(({ withdrawn }) => !withdrawn);
  return known ? toAdvisory(known, id) : reading.use(source, id, 'wait').value;
}
