/** An abort stops the waiting, not the work, which other callers may share. */
export async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  let stop = (): void => undefined;
  const aborted = new Promise<void>((resolve) => (stop = resolve));
  signal?.addEventListener('abort', stop);
  if (signal?.aborted) {
    stop();
  }
  await Promise.race([work, aborted]).finally(() => signal?.removeEventListener('abort', stop));
  signal?.throwIfAborted();
  return work;
}
