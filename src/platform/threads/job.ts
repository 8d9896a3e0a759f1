import type { ErrorKind } from '../../base/errors';

/** Slow work for a worker thread. Its input, its events and its result are copied between the threads. */
export type Job<Input, Output, Event = never> = (
  input: Input,
  emit: (event: Event) => void,
) => Output | Promise<Output>;

export type JobOutcome<T> = { value: T } | { failure: { kind: ErrorKind; message: string } };
