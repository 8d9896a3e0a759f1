import { proxy, type Remote } from 'comlink';
import type { FixPlan } from '../../model/fixPlan';
import type { Comparison } from '../../model/comparison';
import type { Impact } from '../../model/impact';
import type { Log } from '../../base/log';
import type { Problem } from '../../model/problems';
import type { OsvClient } from '../../advisories/osvApi';
import { planFixes, type PlanOptions } from '../../remediation/plan';
import type { PlannedTrial, VerifiedPlan, VerifyOptions } from '../../remediation/verify';
import type { Progress } from '../../model/intel';
import { findImpact, type ImpactOptions } from '../../impact/checkAffected';
import type { FindUsage, ScanHost } from '../../scan/host';
import { NewAdvisories, type NewAdvisory } from '../../scan/newAdvisories';
import type { ScanOptions } from '../../scan/options';
import { Pipeline } from '../../scan/pipeline';
import type { FindingsExportFormat, ReportOptions } from '../findingsReport';
import { searchServiceFindings } from '../../scan/search';
import { ListSender, type SendMessage } from './listSync';
import { withCallSignal } from '../../platform/threads/transfer';
import type { EcosystemName } from '../../model/findings';
import type { PrivateName } from '../../model/inventory';
import { findProjectPrivateNames } from '../../scan/onePackage';
import { memoizeLast } from '../../base/memoizeLast';
import type { Inventory } from '../../model/inventory';
import type { FileMarks, MarkRequest } from '../../inventory/markTypes';
import { createUsageFinder } from '../../impact/usage/findUsage';
import { Workers } from '../../platform/threads/workers';

/** The main thread's part of the work. */
export interface MainThread extends ScanHost, OsvClient {
  log(level: keyof Log, message: string): void;
  receiveList: SendMessage;
}

/** The pipeline as the main thread calls it. Arguments and results are copied, so keep them small. */
export class ThreadApi {
  private readonly pipeline: Pipeline;
  private readonly newAdvisories = new NewAdvisories();
  private readonly findOffers = memoizeLast(async ({ projects }: Inventory, roots: readonly string[]) =>
    projects.every(({ completeness }) => completeness === 'complete')
      ? undefined
      : (await import('../../inventory/resolve/ask')).listResolveOffers(projects, roots),
  );

  constructor(main: Remote<MainThread>, home: string, options: ScanOptions, workerScript: string) {
    const logger = (level: keyof Log) => (message: string) => void main.log(level, message);
    const host: ScanHost = {
      lookUp: (ids, lookUpOptions) => main.lookUp(ids, lookUpOptions),
      reviewIgnoreFiles: () => main.reviewIgnoreFiles(),
      reviewCommitted: (files, scoring) => main.reviewCommitted(files, scoring),
      searchService: (query, onBatch, signal) =>
        withCallSignal(signal, (own) => main.searchService(query, proxy(onBatch), own)),
    };
    const log = { debug: logger('debug'), info: logger('info'), warn: logger('warn') };
    const sender = new ListSender((message) => main.receiveList(message));
    const findUsage = createUsageFinder(new Workers(workerScript));
    this.pipeline = new Pipeline({ home, log, host, osv: main, findUsage }, options, async (result) => {
      this.newAdvisories.observe(result);
      const resolveOffers = await this.findOffers(result.inventory, result.options.roots);
      return sender.send({ ...result, coverage: { ...result.coverage, resolveOffers } });
    });
  }

  configure(options: ScanOptions): void {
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

  recheck(): void {
    this.pipeline.recheck();
  }

  takeNewAdvisories(): NewAdvisory[] {
    return this.newAdvisories.take();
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
    const { problems } = await this.pipeline.localSnapshot();
    return problems.filter(({ file, severity }) => file === report && severity === 'error');
  }

  /** It does not wait for the project's files: while they are being read, the answer may be pending, and may lack its usage. */
  async checkAffected(id: string, options?: ImpactOptions): Promise<Impact> {
    const { snapshot } = this.pipeline;
    const findUsage: FindUsage = (_snapshot, questions) =>
      Promise.resolve(this.pipeline.knownUsage(questions));
    const impact = await findImpact({ ...snapshot, ports: { ...snapshot.ports, findUsage } }, id, {
      ...options,
      findsUsage: snapshot.options.findsUsage,
    });
    const wasReadMeanwhile = snapshot.inputs.isLoading && !this.pipeline.snapshot.inputs.isLoading;
    return wasReadMeanwhile ? this.checkAffected(id, options) : impact;
  }

  async planFixes(options: PlanOptions): Promise<FixPlan> {
    return planFixes(await this.pipeline.localSnapshot(), options);
  }

  async listTrials(options: PlanOptions): Promise<PlannedTrial[]> {
    return (await import('../../remediation/verify')).listTrials(await this.pipeline.settled(), options);
  }

  /** It runs the projects' tools, so it needs the user's consent, and `PipelineThread.runTools`. */
  async verifyFixes(
    options: PlanOptions & Pick<VerifyOptions, 'retry'>,
    report: (progress: Progress) => void,
    signal: AbortSignal,
  ): Promise<VerifiedPlan> {
    const { verifyFixes } = await import('../../remediation/verify');
    return verifyFixes(await this.pipeline.localSnapshot(), { ...options, signal, onProgress: report });
  }

  privateNames(ecosystem: EcosystemName): Promise<readonly PrivateName[]> {
    return findProjectPrivateNames(this.pipeline.snapshot, ecosystem);
  }

  async gitFolders(): Promise<string[]> {
    return (await import('../../scan/since/mergeBase')).listGitFolders(this.pipeline.snapshot.options.roots);
  }

  /** It does not wait for the check, as it reads the files that it marks as they are now. */
  async placeMarks(request: MarkRequest): Promise<FileMarks[]> {
    return (await import('../../inventory/marks')).placeMarks(this.pipeline.snapshot, request);
  }

  /** The branches of the workspace's first repository. */
  async branches(): Promise<string[]> {
    return (await import('../../scan/since/mergeBase')).listBranches(this.pipeline.snapshot.options.roots);
  }

  async compareSince(ref: string): Promise<Comparison> {
    return (await import('../../scan/since/compare')).compareSince(await this.pipeline.settled(), ref);
  }

  async exportFindings(format: FindingsExportFormat, options: ReportOptions): Promise<string> {
    return (await import('../findingsReport')).exportFindings(await this.pipeline.settled(), format, options);
  }

  async exportSbom(withFindings: boolean): Promise<string> {
    return (await import('../sbom')).exportWholeSbom(await this.pipeline.settled(), withFindings);
  }

  async search(query: string, receive: SendMessage, signal: AbortSignal): Promise<void> {
    const sender = new ListSender(receive);
    if (/\busage:/i.test(query)) {
      await this.pipeline.usageSettled();
    }
    for await (const list of searchServiceFindings(await this.pipeline.ratedLocalSnapshot(), query, signal)) {
      await sender.send(list);
    }
  }
}
