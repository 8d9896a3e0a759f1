import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export interface Row {
  measure: string;
  value: number;
  /** Such as "ms", "MB" or "x". */
  unit?: string;
  /** The most that is acceptable. A row without one is only information. */
  target?: number;
}

/** Adds rows to the table that `npm run bench` prints. */
export function report(...rows: Row[]) {
  const lines = rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  if (process.env.BENCH_ROWS_FILE) {
    fs.appendFileSync(process.env.BENCH_ROWS_FILE, lines);
  } else {
    process.stdout.write(lines);
  }
}

/** Runs a bench file's body and ends the process, so that an open server cannot hold up the next bench. */
export function bench(body: () => unknown) {
  Promise.resolve()
    .then(body)
    .then(
      () => process.exit(0),
      (error) => {
        console.error(error);
        process.exit(1);
      },
    );
}

/** How many milliseconds each of several calls took. */
export async function timings(runs: number, action: () => unknown) {
  const taken: number[] = [];
  while (taken.length < runs) {
    const start = performance.now();
    await action();
    taken.push(performance.now() - start);
  }
  return taken;
}

/** The median of each action. They take turns, so that a busy moment slows all alike. The first round is a warm-up. */
export async function medians(runs: number, ...actions: (() => unknown)[]) {
  const taken = actions.map((): number[] => []);
  for (let run = 0; run <= runs; run++) {
    for (const [at, action] of actions.entries()) {
      taken[at].push(...(await timings(1, action)));
    }
  }
  return taken.map((each) => percentile(each.slice(1), 50));
}

/** What a Python script writes to its first argument. It is kept between runs, as it is slow to make. */
export function generated(name: string, script: string, ...args: string[]) {
  const place = path.join(os.tmpdir(), `cve-lens-bench-${name}`);
  if (!fs.existsSync(place)) {
    const draft = `${place}-${process.pid}`;
    execFileSync('python3', [script, draft, ...args]);
    fs.renameSync(draft, place);
  }
  return place;
}

/** The nearest-rank percentile: 50 gives the median. */
export function percentile(values: number[], rank: number) {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil((rank / 100) * values.length) - 1)];
}

/** The longest time in milliseconds for which this process's event loop was held while `action` ran. */
export async function longestStall(action: () => unknown) {
  let last = performance.now();
  let longest = 0;
  const tick = () => {
    const now = performance.now();
    longest = Math.max(longest, now - last);
    last = now;
  };
  const timer = setInterval(tick, 1);
  try {
    await action();
    tick();
    return longest;
  } finally {
    clearInterval(timer);
  }
}

/**
 * A script for `node -r`. The process prints its peak memory in KiB when it ends. On Linux, `maxRSS` starts
 * at the size of the parent process.
 */
export const PRINT_PEAK_MEMORY = String.raw`
  const peak = () =>
    process.platform === 'linux'
      ? Number(/VmHWM:\s*(\d+)/.exec(require('fs').readFileSync('/proc/self/status', 'utf8'))[1])
      : process.resourceUsage().maxRSS;
  process.on('exit', () => require('worker_threads').isMainThread && console.log(peak()));`;
