import { isCancellation } from './errors';

/** One call at a time: runs `work`, and once more if it was requested again while it ran. */
export class Task {
  /** Resolves when no run is left. Undefined while idle. */
  running: Promise<void> | undefined;
  private controller = new AbortController();
  private isRequested = false;
  private isDisposed = false;

  constructor(
    private readonly work: (signal: AbortSignal) => Promise<unknown>,
    private readonly onError: (error: unknown) => void,
    private readonly onIdle?: () => void,
  ) {}

  request(): void {
    this.isRequested = !this.isDisposed;
    this.running ??= Promise.resolve().then(() => this.loop());
  }

  /** Aborts the current run. */
  cancel(): void {
    this.controller.abort();
  }

  /** Also cancels the current run, whose result is no longer needed. */
  restart(): void {
    this.cancel();
    this.request();
  }

  dispose(): void {
    this.isDisposed = true;
    this.restart();
  }

  private async loop(): Promise<void> {
    while (this.isRequested) {
      this.isRequested = false;
      this.controller = new AbortController();
      const { signal } = this.controller;
      await this.work(signal).catch((error: unknown) => {
        if (!signal.aborted && !isCancellation(error)) {
          this.onError(error);
        }
      });
    }
    this.running = undefined;
    if (!this.isDisposed) {
      this.onIdle?.();
    }
  }
}

/** Resolves when all are idle at once: one task's end may start another. */
export async function settled(tasks: readonly Task[]): Promise<void> {
  while (tasks.some(({ running }) => running !== undefined)) {
    await Promise.all(tasks.flatMap(({ running }) => running ?? []));
  }
}
