import { isEqual, xor } from 'es-toolkit';
import type { FindingsList } from '../../model/findingsList';
import { MINUTE } from '../../base/time';
import { tryStat } from '../../workspace/paths';
import type { ScanPorts } from '../../scan/host';
import { findInputFiles } from '../../scan/inputFiles';
import type { ScanOptions } from '../../scan/options';
import { PipelineThread, type ThreadOptions } from './pipelineThread';

/** Unchanged files are checked again after this long, as advisories and aliases change too. */
const MAX_AGE_MS = 10 * MINUTE;

/** Looking for changes in a large tree may take one part in this many of the time. */
const WALK_SHARE = 5;
const QUICK_WALK_MS = 200;

/** A pipeline for a server, which has no file watcher: each call looks for files that came, went or changed. */
export class PolledPipeline {
  private thread: PipelineThread | undefined;
  private polling: Promise<PipelineThread> | undefined;
  private stamps: ReadonlyMap<string, string> = new Map();
  private refreshedAt = Date.now();
  private nextWalkAt = 0;
  private options: ScanOptions | undefined;

  constructor(
    private readonly context: ScanPorts,
    private readonly loadOptions: () => Promise<ScanOptions>,
    private readonly threadOptions: ThreadOptions,
  ) {}

  async current(): Promise<FindingsList> {
    return (await this.upToDate()).settled();
  }

  /** The pipeline's thread, once it has been told of all changes. */
  upToDate(): Promise<PipelineThread> {
    return (this.polling ??= this.poll().finally(() => (this.polling = undefined)));
  }

  private async poll(): Promise<PipelineThread> {
    const options = await this.loadOptions();
    const changed = Date.now() < this.nextWalkAt ? [] : await this.findChanges(options);
    if (this.thread?.hasEnded === false && !isEqual(options, this.options)) {
      await this.thread.call((pipeline) => pipeline.configure(options));
    }
    this.options = options;
    if (!this.thread || this.thread.hasEnded) {
      this.thread = new PipelineThread(this.context, options, this.threadOptions);
    } else if (Date.now() - this.refreshedAt > MAX_AGE_MS) {
      this.refreshedAt = Date.now();
      await this.thread.call((pipeline) => pipeline.refresh());
    } else if (changed.length > 0) {
      await this.thread.call((pipeline) => pipeline.filesChanged(changed));
    }
    return this.thread;
  }

  private async findChanges(options: ScanOptions): Promise<string[]> {
    const start = Date.now();
    const { reports, dependencyFiles } = await findInputFiles(options);
    const before = this.stamps;
    this.stamps = new Map([...reports, ...dependencyFiles].map(({ file }) => [file, fileStamp(file)]));
    const taken = Date.now() - start;
    this.nextWalkAt = taken > QUICK_WALK_MS ? start + taken * WALK_SHARE : 0;
    const rewritten = [...before].filter(([file, stamp]) => (this.stamps.get(file) ?? stamp) !== stamp);
    return [...xor([...before.keys()], [...this.stamps.keys()]), ...rewritten.map(([file]) => file)];
  }
}

function fileStamp(file: string): string {
  const stats = tryStat(file);
  return `${stats?.size} ${stats?.ctimeMs}`;
}
