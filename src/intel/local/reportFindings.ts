import { stat } from 'node:fs/promises';
import path from 'node:path';
import type { LocatedFinding } from '../../core/findings';
import { type Problem, isFailure } from '../../core/problems';
import type { CallOptions } from '../../core/intel';
import { hasReportName } from '../../core/reportFiles';
import { MINUTE } from '../../core/time';
import type { Engine } from '../engine';
import { findFiles } from '../files';
import { loadFindings } from '../findings/load';

/** Unchanged reports are read again after this long, as OSV may by then know the CVE behind an id. */
const MAX_AGE_MS = 10 * MINUTE;

/** Looking for changes in a large tree may take one part in this many of the time. */
const WALK_SHARE = 5;
const QUICK_WALK_MS = 200;

interface Snapshot {
  readonly findings: readonly LocatedFinding[];
  readonly problems: readonly Problem[];
  /** The names, sizes and times of the reports. */
  readonly stamp: string;
  readonly readAt: number;
}

const NO_REPORT: Problem = {
  message: 'No scanner report has been read.',
  code: 'untyped',
  severity: 'error',
};

/** The findings of the reports under some paths. Each call notices reports that came, went or were rewritten. */
export class ReportFindings {
  private snapshot: Snapshot | undefined;
  private checking: Promise<Snapshot> | undefined;
  private nextWalkAt = 0;

  /** @param onProblems Gets each problem when it first shows. */
  constructor(
    private readonly engine: Engine,
    private readonly paths: readonly string[],
    private readonly onProblems: (problems: readonly Problem[]) => void,
  ) {}

  async current(): Promise<Snapshot> {
    if (this.snapshot && Date.now() < this.nextWalkAt) {
      return this.snapshot;
    }
    this.checking ??= this.check().finally(() => (this.checking = undefined));
    return this.checking;
  }

  async supply({ onNotice }: CallOptions): Promise<readonly LocatedFinding[]> {
    const { findings, problems } = await this.current();
    for (const problem of problems.filter(isFailure)) {
      onNotice?.(
        problem.file === undefined
          ? problem
          : { code: 'served-report-unreadable', severity: 'warning', name: path.basename(problem.file) },
      );
    }
    return findings;
  }

  private async check(): Promise<Snapshot> {
    const stamp = await this.stampNow();
    const before = this.snapshot;
    if (before?.stamp === stamp && Date.now() - before.readAt < MAX_AGE_MS) {
      return before;
    }
    const loaded = await loadFindings(this.engine, this.paths, { signal: this.engine.signal });
    const problems = loaded.sourcesRead === 0 ? [...loaded.problems, NO_REPORT] : loaded.problems;
    const known = new Set(before?.problems.map((problem) => JSON.stringify(problem)));
    this.onProblems(problems.filter((problem) => !known.has(JSON.stringify(problem))));

    // A report that is being written, or whose scan failed, keeps its last good findings.
    const broken = new Set(problems.filter(isFailure).map(({ file }) => file));
    const ids = new Set(loaded.findings.map(({ finding }) => finding.finding_id));
    const kept = (before?.findings ?? []).filter(
      ({ finding, reports }) => !ids.has(finding.finding_id) && reports.some((report) => broken.has(report)),
    );
    const findings = [...loaded.findings.filter(({ suppressed }) => suppressed === null), ...kept];
    this.snapshot = { findings, problems, stamp, readAt: Date.now() };
    return this.snapshot;
  }

  private async stampNow(): Promise<string> {
    const start = Date.now();
    const { files, problems } = await findFiles(this.paths, hasReportName);
    const marks = await Promise.all(
      files.map(async ({ file }) => {
        const stats = await stat(file).catch(() => undefined);
        return [file, stats?.size, stats?.ctimeMs];
      }),
    );
    const taken = Date.now() - start;
    this.nextWalkAt = taken > QUICK_WALK_MS ? start + taken * WALK_SHARE : 0;
    return JSON.stringify([marks, problems]);
  }
}
