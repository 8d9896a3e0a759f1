import { LensError } from '../../base/errors';
import { SECOND } from '../../base/time';

/** Aborts a request when the other side stops sending. The time that a slow reader takes doesn't count. */
export class Watchdog {
  readonly signal: AbortSignal;
  private readonly controller = new AbortController();

  constructor(
    private readonly name: string,
    private readonly timeoutMs: number,
    outer: AbortSignal,
  ) {
    this.signal = AbortSignal.any([outer, this.controller.signal]);
  }

  /** @param explain Names a failure that is neither a timeout nor a cancellation. */
  async guard<T>(step: Promise<T>, explain: (cause: unknown) => LensError): Promise<T> {
    const timer = setTimeout(() => {
      const message = `${this.name} timed out: no answer in ${this.timeoutMs / SECOND} s. Try again.`;
      this.controller.abort(new LensError('timed-out', message));
    }, this.timeoutMs);
    try {
      return await step;
    } catch (cause) {
      this.signal.throwIfAborted();
      throw explain(cause);
    } finally {
      clearTimeout(timer);
    }
  }
}
