import { type MessagePort, parentPort } from 'node:worker_threads';
import { expose } from 'comlink';
import { advisoryJobs } from '../advisories/sync/jobs';
import { copyJobs } from '../cve/copy/jobs';
import { eraseServiceRows } from '../cve/eraseService';
import { tableJobs } from '../cve/lookUp/tableJobs';
import { mentionJobs } from '../cve/mentions/jobs';
import { suppressionJobs } from '../suppressions/jobs';
import type { Job } from '../platform/threads/workers';
import '../platform/threads/transfer';
import { usageJobs } from '../impact/usage/jobs';

// The entry point of a worker thread. A job has no network: a `fetch` here would bypass the user's proxy.

// Node 22 calls its SQLite experimental in every thread.
process.removeAllListeners('warning');

const jobs = {
  ...tableJobs,
  ...copyJobs,
  ...advisoryJobs,
  ...suppressionJobs,
  ...mentionJobs,
  ...usageJobs,
  eraseServiceRows,
};

export type Jobs = typeof jobs;

const byName: Record<keyof Jobs, Job> = jobs;

parentPort?.on('message', (port: MessagePort) => {
  const run = async (name: keyof Jobs, input: never): Promise<{ result: unknown }> => {
    return { result: await byName[name](input, (event) => port.postMessage({ event })) };
  };
  expose(run, port);
});
