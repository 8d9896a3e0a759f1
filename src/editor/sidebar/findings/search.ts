import { messageOf } from '../../../core/errors';
import { Task } from '../../findings/task';
import type { FindingsSnapshot, WorkspaceFindings } from '../../findings/workspaceFindings';

const NOTHING_YET: FindingsSnapshot = { findings: [], problems: [], sourcesRead: 0, loading: true };

/** One query over the findings of both origins, and its latest result. */
export class Search {
  snapshot = NOTHING_YET;
  error: Error | undefined;
  private readonly task: Task;

  constructor(
    readonly query: string,
    findings: WorkspaceFindings,
    onChange: () => void,
  ) {
    this.task = new Task(
      async (signal) => {
        for await (const snapshot of findings.search(query, signal)) {
          signal.throwIfAborted();
          [this.snapshot, this.error] = [snapshot, undefined];
          onChange();
        }
      },
      (error) => {
        this.snapshot = { ...NOTHING_YET, loading: false };
        this.error = error instanceof Error ? error : new Error(messageOf(error));
        onChange();
      },
    );
    this.task.request();
  }

  /** The result stays until the new one is there. */
  update(): void {
    this.task.request();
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
