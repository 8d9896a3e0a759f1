import { setTimeout } from 'node:timers/promises';

const POLL_MS = 50;
const TIMEOUT_MS = 30_000;

/** Calls `action` until it does not throw. For assertions, and for steps that may have to be repeated. */
export async function retry<T>(action: () => T | PromiseLike<T>, timeoutMs = TIMEOUT_MS) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
    }
    await setTimeout(POLL_MS);
  }
}

/** Calls `check` until it gives a truthy value, and gives that value. */
export function eventually<T>(check: () => T | PromiseLike<T>, timeoutMs = TIMEOUT_MS) {
  return retry(async () => {
    const value = await check();
    if (!value) {
      const hint = value === undefined ? ' (for a check that only asserts, use `retry`)' : '';
      throw new Error(`Still ${value} after ${timeoutMs} ms${hint}: ${check}`);
    }
    return value;
  }, timeoutMs);
}
