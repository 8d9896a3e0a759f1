import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { type TransferHandler, transferHandlers } from 'comlink';
import { type ErrorKind, LensError } from '../../base/errors';

// What Comlink can't pass between threads by itself. Both threads load this file.

const signals: TransferHandler<AbortSignal, MessagePort> = {
  canHandle: (value) => value instanceof AbortSignal,
  serialize(signal) {
    const { port1, port2 } = new MessageChannel();
    const abort = (): void => port1.close();
    signal.addEventListener('abort', abort, { once: true });
    if (signal.aborted) {
      abort();
    }
    return [port2, [port2]];
  },
  deserialize(port) {
    const controller = new AbortController();
    port.once('close', () => controller.abort()).start();
    return controller.signal;
  },
};

/** Comlink wraps what was thrown in `{ value }`, and would keep only an error's name and message. */
const knownErrors: TransferHandler<{ value: LensError }, { kind: ErrorKind; message: string }> = {
  canHandle: (thrown): thrown is { value: LensError } =>
    typeof thrown === 'object' && thrown !== null && 'value' in thrown && thrown.value instanceof LensError,
  serialize: ({ value: { kind, message } }) => [{ kind, message }, []],
  deserialize({ kind, message }) {
    throw new LensError(kind, message);
  },
};

// The first handler that fits is used, so these go before Comlink's own.
const handlers = new Map([['signal', signals], ['known-error', knownErrors], ...transferHandlers]);
transferHandlers.clear();
handlers.forEach((handler, name) => transferHandlers.set(name, handler));

/** Runs a call with a signal that also aborts when the call ends, which closes the signal's channel. */
export async function withCallSignal<T>(
  signal: AbortSignal,
  call: (own: AbortSignal) => Promise<T>,
): Promise<T> {
  const end = new AbortController();
  try {
    return await call(AbortSignal.any([signal, end.signal]));
  } finally {
    end.abort();
  }
}
