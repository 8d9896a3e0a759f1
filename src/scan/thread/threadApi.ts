import { proxy, type Remote } from 'comlink';
import type { FixPlan } from '../../model/fixPlan';
import type { Comparison } from '../../model/comparison';
import type { Impact } from '../../model/impact';
import type { Log } from '../../base/log';
import type { Problem } from '../../model/problems';
import type { OsvClient } from '../../advisories/osvApi';
import { planFixes, type PlanOptions } from '../../remediation/plan';
import { findImpact } from '../../impact/checkAffected';
import type { FindingsExportFormat } from '../export';
import type { PipelineHost } from '../host';
import type { PipelineOptions } from '../options';
import { Pipeline } from '../pipeline';
import type { ReportOptions } from '../report';
import { searchServiceFindings } from '../search';
import { ListSender, type SendMessage } from './listSync';
import { withCallSignal } from './transfer';

/** The main thread's part of the work. */
export interface MainThread extends PipelineHost, OsvClient {
  log(level: keyof Log, message: string): void;
  receiveList: SendMessage;
}

/** The pipeline as the main thread calls it. Arguments and results are copied, so keep them small. */
export class ThreadApi {
  private readonly pipeline: Pipeline;

  constructor(main: Remote<MainThread>, home: string, options: PipelineOptions) {
    const logger = (level: keyof Log) => (message: string) => void main.log(level, message);
    const host: PipelineHost = {
      lookUp: (ids, lookUpOptions) => main.lookUp(ids, lookUpOptions),
      reviewIgnoreFiles: () => main.reviewIgnoreFiles(),
      reviewCommitted: (files, scoring) => main.reviewCommitted(files, scoring),
      searchService: (query, onBatch, signal) =>
        withCallSignal(signal, (own) => main.searchService(query, proxy(onBatch), own)),
    };
    const log = { debug: logger('debug'), info: logger('info'), warn: logger('warn') };
    const sender = new ListSender((message) => main.receiveList(message));
    this.pipeline = new Pipeline({ home, log, host, osv: main }, options, (result) => sender.send(result));
  }

  configure(options: PipelineOptions): void {
    this.pipeline.configure(options);
  }

  filesChanged(changed: readonly string[]): Promise<void> {
    return this.pipeline.filesChanged(changed);
  }

  ignoreFilesChanged(): void {
    this.pipeline.ignoreFilesChanged();
  }

  answersChanged(ids?: readonly string[]): void {
    this.pipeline.answersChanged(ids);
  }

  refresh(): void {
    this.pipeline.refresh();
  }

  /** Resolves when the main thread has the final list. */
  async settled(): Promise<void> {
    await this.pipeline.settled();
  }

  /** Resolves, as soon as a report has been read, with what kept it from being read. */
  async errorsOf(report: string): Promise<Problem[]> {
    const { problems } = await this.pipeline.localResult();
    return problems.filter(({ file, severity }) => file === report && severity === 'error');
  }

  checkAffected(id: string): Promise<Impact> {
    return findImpact(this.pipeline, id);
  }

  planFixes(options: PlanOptions): Promise<FixPlan> {
    return planFixes(this.pipeline, options);
  }

  /** The branches of the workspace's first repository. */
  async branches(): Promise<string[]> {
    return (await import('../since/mergeBase')).listBranches(this.pipeline.loaded.options.roots);
  }

  async compareSince(ref: string): Promise<Comparison> {
    return (await import('../since/compare')).compareSince(this.pipeline, ref);
  }

  async exportFindings(format: FindingsExportFormat, options: ReportOptions): Promise<string> {
    return (await import('../export')).exportFindings(this.pipeline, format, options);
  }

  async search(query: string, receive: SendMessage, signal: AbortSignal): Promise<void> {
    const sender = new ListSender(receive);
    for await (const list of searchServiceFindings(this.pipeline, query, signal)) {
      await sender.send(list);
    }
  }
}
