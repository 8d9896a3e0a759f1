import { isDeepStrictEqual } from 'node:util';
import { toError } from '../../../core/errors';
import { Task } from '../../../core/task';
import type { FindingsSnapshot, WorkspaceFindings } from '../../findings/workspaceFindings';

const NOTHING_YET: FindingsSnapshot = { findings: [], problems: [], sourcesRead: 0, loading: true };

/** One query over the findings of both origins, and its latest result. */
export class Search {
  error: Error | undefined;
  private result = NOTHING_YET;
  /** The whole list as it was when the query last ran. */
  private searched: FindingsSnapshot['findings'] | undefined;
  private readonly task: Task;

  constructor(
    readonly query: string,
    private readonly findings: WorkspaceFindings,
    onChange: () => void,
  ) {
    this.task = new Task(
      async (signal) => {
        this.searched = findings.current.findings;
        for await (const snapshot of findings.search(query, signal)) {
          signal.throwIfAborted();
          [this.result, this.error] = [snapshot, undefined];
          onChange();
        }
      },
      (error) => {
        this.result = { ...NOTHING_YET, loading: false };
        this.error = toError(error);
        onChange();
      },
    );
    this.task.request();
  }

  get snapshot(): FindingsSnapshot {
    // What could not be read for the whole list is missing from the result too.
    const inherited = this.findings.current.problems.filter(
      ({ file, severity }) => file ?? severity === 'error',
    );
    const own = this.result.problems.filter(
      (problem) => !inherited.some((each) => isDeepStrictEqual(each, problem)),
    );
    return { ...this.result, problems: [...inherited, ...own] };
  }

  /** Runs again if the whole list has changed. Each run asks the service, so it waits for the list to settle. */
  followList(): void {
    const { loading, findings } = this.findings.current;
    if (!loading && findings !== this.searched) {
      this.task.request();
    }
  }

  /** Drops the result, which may be another account's. */
  restart(): void {
    [this.result, this.error] = [NOTHING_YET, undefined];
    this.task.restart();
  }

  dispose(): void {
    this.task.dispose();
  }
}
