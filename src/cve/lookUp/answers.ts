import type { Advisory, Answer } from '../../model/answer';
import type { Log } from '../../base/log';
import type { CveRecord } from '../../model/records';
import { osv } from '../feeds/osv';
import type { Copy } from '../copy/store/copy';
import type { ObservedHistory } from '../history';
import { type LocalAdvisories, readAdvisory } from './readAdvisory';
import type { CachedSource } from './cachedSource';
import { readFeedRecord } from './feedRecords';
import type { IdLookUp, LookUpOptions } from './idLookUp';
import { LookUp } from './lookUp';
import { readAnswer } from './readAnswer';
import type { SourceReading } from './reading';
import { Refresher } from './refresher';
import { readServiceRecord, serviceProblems, type ServiceRecords } from './serviceRecords';
import type { CveSources } from './sources';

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
