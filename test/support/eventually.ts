import { setTimeout } from 'node:timers/promises';

const POLL_MS = 50;

/**
 * Calls `check` until it neither throws nor gives false or null, and gives its value.
 * Undefined passes, so that a check can be made of assertions alone.
 */
export async function eventually<T>(check: () => T | PromiseLike<T>, timeoutMs = 30_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      const value = await check();
      if (value !== false && value !== null) {
        return value;
      }
      throw new Error(`Still ${value} after ${timeoutMs} ms: ${check}`);
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
    }
    await setTimeout(POLL_MS);
  }
}
