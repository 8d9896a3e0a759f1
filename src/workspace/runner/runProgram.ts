import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { groupBy } from 'es-toolkit';
import { onExit } from 'signal-exit';
import { MIB } from '../../base/sizes';
import { SECOND } from '../../base/time';

export const MAX_TOOL_OUTPUT_BYTES = 256 * MIB;
export const TAIL_LENGTH = 16_000;
/** A daemon that the program left behind can keep its pipes open. */
const DRAIN_MS = 2 * SECOND;

interface ProgramOptions {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly timeoutMs: number;
  readonly signal: AbortSignal | undefined;
}

export interface ProgramResult {
  /** Null if a signal ended it. */
  readonly status: number | null;
  readonly stdout: string;
  /** The end of both streams, in the order of arrival. */
  readonly tail: string;
  readonly stoppedBy: 'timeout' | 'output-limit' | undefined;
}

/** Runs a program to its end. Nothing that it started outlives a cancel, a timeout or this process. */
export async function runProgram(
  file: string,
  args: readonly string[],
  { cwd, env, timeoutMs, signal }: ProgramOptions,
): Promise<ProgramResult> {
  signal?.throwIfAborted();
  const detached = process.platform !== 'win32';
  const child = spawn(file, args, {
    cwd,
    env,
    detached,
    stdio: ['ignore', 'pipe', 'pipe'],
    windowsHide: true,
  });
  let [stdout, tail, length] = ['', '', 0];
  let stoppedBy: ProgramResult['stoppedBy'];
  const stop = (): void => {
    if (child.pid !== undefined && child.exitCode === null && child.signalCode === null) {
      killTree(child.pid);
    }
  };
  const stopFor = (cause: typeof stoppedBy): void => {
    if (!stoppedBy) {
      stoppedBy = cause;
      stop();
    }
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => {
      tail = (tail + text).slice(-TAIL_LENGTH);
      length += text.length;
      if (length > MAX_TOOL_OUTPUT_BYTES) {
        stopFor('output-limit');
      } else if (stream === child.stdout) {
        stdout += text;
      }
    });
  }
  const closed = new Promise((resolve) => child.once('close', resolve));
  const timer = setTimeout(() => stopFor('timeout'), timeoutMs);
  const removeExitHandler = onExit(stop);
  signal?.addEventListener('abort', stop);
  try {
    await once(child, 'exit');
    clearTimeout(timer);
    if (detached && child.pid !== undefined) {
      kill(-child.pid);
    }
    await Promise.race([closed, delay(DRAIN_MS, undefined, { ref: false })]);
  } finally {
    clearTimeout(timer);
    removeExitHandler();
    signal?.removeEventListener('abort', stop);
    child.stdout?.destroy();
    child.stderr?.destroy();
  }
  signal?.throwIfAborted();
  return { status: child.exitCode, stdout, tail, stoppedBy };
}

/** Synchronous, as it also runs while this process exits. */
function killTree(pid: number): void {
  if (process.platform === 'win32') {
    const taskkill = path.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
    spawnSync(taskkill, ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    kill(pid);
    return;
  }
  // The process group is not enough: Gradle's daemon starts a group of its own.
  const table = spawnSync('/bin/ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8' });
  const rows = table.error ? [] : [...table.stdout.matchAll(/(\d+) +(\d+)/g)];
  const children = groupBy(rows, ([, , parent]) => Number(parent));
  const tree = new Set([pid]);
  for (const each of tree) {
    children[each]?.forEach(([, child]) => tree.add(Number(child)));
    kill(-each);
    kill(each);
  }
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has already ended, or it leads no group.
  }
}
