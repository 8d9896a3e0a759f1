export type ErrorKind =
  | 'not-signed-in'
  | 'refused-token'
  | 'plan-restricted'
  | 'forbidden'
  | 'not-found'
  | 'invalid-parameter'
  | 'throttled'
  | 'unreachable'
  | 'timed-out'
  | 'certificate'
  | 'not-this-api'
  | 'bad-reply'
  | 'cut-off'
  | 'server-error'
  | 'offline'
  | 'bad-input'
  | 'limit'
  | 'tool'
  | 'storage';

/** A failure with a known cause. Its message is a sentence for the user; any other error is a bug. */
export class LensError extends Error {
  override readonly name = 'LensError';
  readonly retryAfterMs: number | undefined;
  /** The line of the input that is the cause, from 1. */
  readonly line: number | undefined;

  constructor(
    readonly kind: ErrorKind,
    message: string,
    options: { cause?: unknown; retryAfterMs?: number; line?: number } = {},
  ) {
    super(message, options);
    this.retryAfterMs = options.retryAfterMs;
    this.line = options.line;
  }
}

export function isKind(error: unknown, ...kinds: ErrorKind[]): error is LensError {
  return error instanceof LensError && kinds.includes(error.kind);
}

/** An aborted signal, or VS Code's `CancellationError`. */
export function isCancellation(error: unknown): boolean {
  return error instanceof Error && ['AbortError', 'Canceled'].includes(error.name);
}

export function toError(error: unknown): Error {
  return error instanceof Error ? error : new Error(String(error));
}

/** A known cause needs only its sentence in the log, and a bug its stack. */
export function forLog(error: unknown): string | Error {
  return error instanceof LensError ? error.message : toError(error);
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
