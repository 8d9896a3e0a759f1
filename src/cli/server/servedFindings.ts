import path from 'node:path';
import { isEqual } from 'es-toolkit';
import { isCounted, type LocatedFinding } from '../../model/findings';
import type { FindingsList } from '../../model/findingsList';
import type { CallOptions } from '../../model/intel';
import { isFailure, type Problem } from '../../model/problems';
import type { PolledPipeline } from '../../engine/thread/polledPipeline';

/** The findings of the reports that a server was given. */
export class ServedFindings {
  private reported: readonly Problem[] = [];

  /** @param onProblems Gets each problem when it first shows. */
  constructor(
    private readonly pipeline: Pick<PolledPipeline, 'current'>,
    private readonly onProblems: (problems: readonly Problem[]) => void,
  ) {}

  async current(): Promise<FindingsList> {
    const list = await this.pipeline.current();
    // Each call rates the findings itself, and reports the state of the feeds then.
    const ofFiles = list.problems.filter(({ source }) => source === undefined);
    const problems: Problem[] =
      list.coverage.reports === 0 ? [...ofFiles, { code: 'no-report-read', severity: 'error' }] : ofFiles;
    this.onProblems(problems.filter((problem) => !this.reported.some((known) => isEqual(known, problem))));
    this.reported = problems;
    return { ...list, problems };
  }

  /** A client learns a report's name, and nothing else of the server's files. */
  async load({ onNotice }: CallOptions): Promise<readonly LocatedFinding[]> {
    const { findings, problems } = await this.current();
    for (const problem of problems.filter(isFailure)) {
      onNotice?.(
        problem.file === undefined
          ? problem
          : { code: 'served-report-unreadable', severity: 'warning', name: path.basename(problem.file) },
      );
    }
    return findings.filter(isCounted);
  }
}
