import { toError } from '../../../base/errors';
import { EMPTY_LIST, type FindingsList } from '../../../model/findingsList';
import { Task } from '../../../base/task';
import type { WorkspaceFindings } from '../../findings/workspaceFindings';

const NOTHING_YET: FindingsList = { ...EMPTY_LIST, loading: true };

/** One query over the findings of both origins, and its latest result. */
export class FindingsSearch {
  error: Error | undefined;
  snapshot = NOTHING_YET;
  /** The whole list as it was when the query last ran. */
  private searched: FindingsList['findings'] | undefined;
  private readonly task: Task;

  constructor(
    readonly query: string,
    private readonly findings: WorkspaceFindings,
    onChange: () => void,
  ) {
    this.task = new Task(
      async (signal) => {
        this.searched = findings.current.findings;
        const show = (matches: FindingsList): void => {
          [this.snapshot, this.error] = [matches, undefined];
          onChange();
        };
        await findings.search(query, show, signal);
      },
      (error) => {
        this.snapshot = { ...NOTHING_YET, loading: false };
        this.error = toError(error);
        onChange();
      },
    );
    this.task.request();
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
    [this.snapshot, this.error] = [NOTHING_YET, undefined];
    this.task.restart();
  }

  dispose(): void {
    this.task.dispose();
  }
}
