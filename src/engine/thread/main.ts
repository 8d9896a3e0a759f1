import { MessagePort, workerData } from 'node:worker_threads';
import { expose } from 'comlink';
import { ThreadApi } from './threadApi';

// The entry point of the pipeline's thread. It has no network: a `fetch` here would bypass the user's proxy.

// Node 22 calls its SQLite experimental in every thread.
process.removeAllListeners('warning');

if (workerData instanceof MessagePort) {
  expose(ThreadApi, workerData);
}
