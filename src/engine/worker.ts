import workerpool from 'workerpool';
import { LensError } from '../base/errors';
import { advisoryJobs } from '../advisories/sync/jobs';
import { copyJobs } from '../cve/copy/jobs';
import { eraseServiceRows } from '../cve/eraseService';
import { dependencyJobs } from '../inventory/jobs';
import { tableJobs } from '../cve/lookUp/tableJobs';
import { mentionJobs } from '../cve/mentions/jobs';
import { suppressionJobs } from '../suppressions/jobs';
import type { Job, JobOutcome } from '../platform/threads/job';

// The entry point of a worker thread. A job has no network: a `fetch` here would bypass the user's proxy.

// Node 22 calls its SQLite experimental in every thread.
process.removeAllListeners('warning');

const jobs = {
  ...tableJobs,
  ...copyJobs,
  ...advisoryJobs,
  ...dependencyJobs,
  ...suppressionJobs,
  ...mentionJobs,
  eraseServiceRows,
};

export type Jobs = typeof jobs;

async function run(job: Job<never, unknown, unknown>, input: never): Promise<JobOutcome<unknown>> {
  try {
    return { value: await job(input, (event) => workerpool.workerEmit(event)) };
  } catch (error) {
    // An error's class doesn't survive the way to the main thread.
    if (error instanceof LensError) {
      return { failure: { kind: error.kind, message: error.message } };
    }
    throw error;
  }
}

workerpool.worker(
  Object.fromEntries(Object.entries(jobs).map(([name, job]) => [name, (input: never) => run(job, input)])),
);
