/** Latest call wins: starting a call cancels the one before it. */
export class Latest {
  private controller: AbortController | undefined;

  /** The signal for a new call. Check it before using the call's result. */
  start(): AbortSignal {
    this.cancel();
    this.controller = new AbortController();
    return this.controller.signal;
  }

  cancel(): void {
    this.controller?.abort();
  }

  dispose(): void {
    this.cancel();
  }
}
