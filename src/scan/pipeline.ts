import { isEqual, partition } from 'es-toolkit';
import { errorMessage } from '../base/errors';
import type { LocatedFinding } from '../model/findings';
import { isCveId } from '../model/ids';
import { isFailure, type Problem } from '../model/problems';
import { settled, Task } from '../base/task';
import { FindingAnswers } from './answers';
import { NO_REVIEW, type ScanPorts } from './host';
import type { ScanOptions } from './options';
import { createOrigins } from './origins';
import { OriginLoader } from './origins/loader';
import { findInputFiles, mayChangeLists, type InputFiles } from './inputFiles';
import type { InputState, Snapshot } from './snapshot';
import { type LoadedInputs, Steps } from './steps';
import { queriesDetails } from './policy/gate';
import type { OriginInput } from './origins/origin';
import { diskWithin } from '../workspace/disk';
import { InventoryReader } from '../inventory/inventory';
import { isUnsearchedFolder } from '../model/coverage';
import { UsageSearch } from './usageSearch';
import { type CodeUsage, type UsageQuestion, usageQuestionKey } from '../model/codeUsage';

/** Runs the pipeline once. */
export function scan(ports: ScanPorts, options: ScanOptions): Promise<Snapshot> {
  return new Pipeline(ports, options).settled();
}

/**
 * The one path from files to rated findings. It loads the origins, the ignore files and the answers for
 * their ids, and `Steps` turns them into a snapshot. The editor and the servers keep it, and tell it what
 * has changed.
 */
export class Pipeline {
  private readonly answers: FindingAnswers;
  private readonly usage: UsageSearch;
  private readonly steps = new Steps();
  private readonly loaders: readonly OriginLoader[];
  private readonly reviewing = this.task('ignore files', () => this.loadReview());
  private readonly lookingUp = this.task('verdicts', (signal) => this.lookUpIds(signal));
  private readonly findingUsage = this.task('usage', () => this.findUsage());
  private readonly publishing = new Task(
    async () => this.onResult?.(this.snapshot),
    (error) => this.ports.log.warn(errorMessage(error)),
  );
  private readonly failures = new Map<Task, Problem>();

  private found: Promise<InputFiles>;
  private files: InputFiles = { reports: [], dependencyFiles: [], problems: [] };
  private review = NO_REVIEW;
  private reader: InventoryReader;

  /** @param onResult Gets each new result, including the provisional ones. */
  constructor(
    private readonly ports: ScanPorts,
    private options: ScanOptions,
    private readonly onResult?: (result: Snapshot) => Promise<void>,
  ) {
    this.reader = this.createReader();
    this.usage = new UsageSearch(ports);
    this.answers = new FindingAnswers(ports.host, () => this.publishing.request());
    const getInput = async (): Promise<Pick<OriginInput, 'files' | 'options' | 'reader'>> => {
      this.files = await this.found;
      return { files: this.files, options: this.options, reader: this.reader };
    };
    this.loaders = createOrigins(ports).map(
      (origin) => new OriginLoader(origin, getInput, () => this.update()),
    );
    this.found = findInputFiles(options, this.ports.files);
    this.load();
    this.ignoreFilesChanged();
  }

  private get loaded(): LoadedInputs {
    const { options, files, review, answers } = this;
    return {
      options,
      fileProblems: files.problems,
      review,
      answers,
      codeUsage: this.usage.found,
      contributions: this.loaders.map((each) => each.contribution),
    };
  }

  /** What is known now. Reading it starts no request. */
  get snapshot(): Snapshot {
    const result = this.steps.result(this.loaded);
    const awaitsVerdicts =
      result.loading && !this.options.skipsVerdicts && !this.failures.has(this.lookingUp);
    const { ports, options, files, inputs, review, answers } = this;
    return {
      ...result,
      ports,
      options,
      files,
      parsedFiles: this.reader.store,
      inputs,
      review,
      answers: answers.all,
      codeUsage: this.usage.found,
      problems: [...this.failures.values(), ...result.problems],
      loading: awaitsVerdicts || this.loadingTasks().some(({ running }) => running !== undefined),
    };
  }

  private get inputs(): InputState {
    const [local, remote] = partition(this.loaders, ({ origin }) => origin.isLocal);
    const problemsOf = ({ contribution: { problems, inventory } }: OriginLoader): readonly Problem[] =>
      inventory ? problems.filter(({ code }) => code === 'origin-failed') : problems;
    const isUnread = (problem: Problem): boolean =>
      problem.severity === 'error' ||
      isUnsearchedFolder(problem) ||
      (isFailure(problem) && problem.isUnread === true);
    return {
      isLoading: local.some(({ task }) => task.running !== undefined),
      problems: [...this.files.problems, ...local.flatMap(problemsOf)].filter(isUnread),
      serviceProblems: remote.flatMap(problemsOf).filter(isFailure),
    };
  }

  /** Resolves when every origin has loaded and every verdict is known. */
  async settled(): Promise<Snapshot> {
    await settled([...this.loadingTasks(), this.lookingUp, this.findingUsage, this.publishing]);
    return this.snapshot;
  }

  /** Resolves when the project's own files have been read and checked. Verdicts may still be on their way. */
  async localSnapshot(): Promise<Snapshot> {
    await settled(this.loadingTasks(this.loaders.filter(({ origin }) => origin.isLocal)));
    return this.snapshot;
  }

  /** Resolves when the project's own findings have their verdicts. A service's may still be on their way. */
  async ratedLocalSnapshot(): Promise<Snapshot> {
    await this.localSnapshot();
    // The second round is for the CVEs that the first found behind other ids.
    for (let round = 0; round < 2; round++) {
      const own = this.snapshot.findings.filter(({ origin }) => origin === 'project');
      await this.answers.fetch(this.answers.pendingIds(own), { depth: 'verdict', isLive: false });
    }
    return this.snapshot;
  }

  /** Resolves when the source has been searched for the findings that are known. */
  async usageSettled(): Promise<void> {
    await settled([this.findingUsage]);
  }

  /** What is known now of packages that may have no finding. A new question is answered by a later result. */
  knownUsage(questions: readonly UsageQuestion[]): (CodeUsage | undefined)[] {
    if (this.usage.add(questions)) {
      this.sourceChanged();
    }
    return questions.map((question) => this.usage.found.get(usageQuestionKey(question)));
  }

  configure(options: ScanOptions): void {
    if (!isEqual(this.options.locations, options.locations)) {
      this.found = findInputFiles(options, this.ports.files);
    }
    const lacksDetails = queriesDetails(options) && !queriesDetails(this.options);
    this.options = options;
    if (!isEqual(readableRoots(options), this.reader.store.roots)) {
      this.reader = this.createReader();
    }
    if (lacksDetails) {
      this.answersChanged();
    }
    this.load();
    this.sourceChanged();
  }

  /** @param changed The files and folders that were added, changed or removed, whatever their names. */
  async filesChanged(changed: readonly string[]): Promise<void> {
    const mustSearch = mayChangeLists(changed, await this.found, this.options);
    if (mustSearch) {
      this.found = findInputFiles(this.options, this.ports.files);
    }
    const invalid = this.loaders.filter(({ origin }) => origin.invalidate(changed));
    if (mustSearch || invalid.length > 0) {
      this.load();
    }
    this.sourceChanged(changed);
  }

  ignoreFilesChanged(): void {
    if (!this.options.isPlainList) {
      this.reviewing.request();
    }
  }

  /** Newer data is stored for these ids, or for any. */
  answersChanged(ids?: readonly string[]): void {
    this.answers.expire(ids);
    this.lookingUp.request();
  }

  /** Checks the same files again. Only data that has expired, or whose request failed, is fetched. */
  recheck(): void {
    this.loaders.forEach(({ origin }) => origin.expire?.());
    this.load();
    this.answersChanged();
  }

  /** Reads and fetches everything again. The old findings stay until the new ones are there. */
  refresh(): void {
    this.reader = this.createReader();
    this.found = findInputFiles(this.options, this.ports.files);
    for (const { origin, task } of this.loaders) {
      origin.refresh();
      task.restart();
    }
    this.answersChanged();
    this.sourceChanged(this.options.locations.map(({ path }) => path));
    this.publishing.request();
  }

  private sourceChanged(changed: readonly string[] = []): void {
    if (this.usage.isWanted(this.options)) {
      this.usage.filesChanged(changed);
      this.findingUsage.request();
    }
  }

  private async findUsage(): Promise<void> {
    await this.usage.update(await this.localSnapshot());
  }

  private createReader(): InventoryReader {
    const disk = this.ports.files ?? diskWithin(this.options.within);
    return new InventoryReader(readableRoots(this.options), { disk });
  }

  private loadingTasks(loaders = this.loaders): Task[] {
    return [...loaders.map(({ task }) => task), this.reviewing];
  }

  private load(): void {
    this.loaders.forEach(({ task }) => task.request());
    this.publishing.request();
  }

  private update(): void {
    this.publishing.request();
    this.lookingUp.request();
    this.sourceChanged();
  }

  private async loadReview(): Promise<void> {
    const review = await this.ports.host.reviewIgnoreFiles();
    this.review = isEqual(review, this.review) ? this.review : review;
  }

  private async lookUpIds(signal: AbortSignal): Promise<void> {
    const depth = this.options.skipsVerdicts
      ? 'aliases'
      : queriesDetails(this.options)
        ? 'summary'
        : 'verdict';
    const isLive = this.onResult !== undefined && depth !== 'aliases';
    if (!isLive) {
      // Nobody sees a provisional result, so one look-up for all origins is the quickest.
      await settled(this.loaders.map(({ task }) => task));
    }
    while (!signal.aborted) {
      const findings = isLive ? localFirst(this.snapshot.findings) : this.steps.unrated(this.loaded);
      const ids = this.answers.nextIds(findings, (id) => depth !== 'aliases' || !isCveId(id), isLive);
      if (ids.length === 0) {
        return;
      }
      await this.answers.fetch(ids, { depth, isLive });
      // An alias can join two findings.
      this.sourceChanged();
    }
  }

  private task(title: string, work: (signal: AbortSignal) => Promise<void>): Task {
    const task: Task = new Task(
      (signal) => {
        this.failures.delete(task);
        return work(signal);
      },
      (error) =>
        this.failures.set(task, {
          code: 'origin-failed',
          severity: 'error',
          title,
          cause: errorMessage(error),
        }),
      () => this.publishing.request(),
    );
    return task;
  }
}

function readableRoots({ roots, locations }: ScanOptions): string[] {
  return [...roots, ...locations.map(({ path }) => path)];
}

/** The user's own files come before the rest of a service's long list. */
function localFirst(findings: readonly LocatedFinding[]): LocatedFinding[] {
  return partition(findings, ({ origin, file }) => origin === 'project' || file !== null).flat();
}
