import { type ChildProcessByStdio, execFile, execFileSync, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { promisify } from 'node:util';
import { errorCode, errorMessage } from '../base/errors';
import { MIB } from '../base/sizes';
import { MINUTE } from '../base/time';
import { programSearch } from './runner/findProgram';
import { isInside } from './paths';

const TIMEOUT_MS = 2 * MINUTE;
const MAX_OUTPUT_BYTES = 256 * MIB;

/** A repository's own config can name programs to run, and can change what is printed. */
const OVERRIDES = [
  'core.fsmonitor=false',
  'log.showSignature=false',
  'log.follow=false',
  'log.showRoot=true',
  'diff.relative=false',
  'diff.autoRefreshIndex=true',
  'i18n.logOutputEncoding=UTF-8',
].flatMap((setting) => ['-c', setting]);

const LOG = [
  'log',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--no-notes',
  '--no-abbrev',
  '--ignore-submodules',
  '--author-date-order',
  '--raw',
  '--no-renames',
  '-z',
  '--format=commit %H %at %P',
];

/** What a hook or a caller sets to point git at another repository. */
const REDIRECTIONS = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|PREFIX|\w+_PATHSPECS)$/;

export interface GitFileChange {
  /** A letter for each parent: Added, Modified or Deleted. */
  readonly status: string;
  readonly path: string;
  /** The file's content after the commit, and in each parent. Null where there is no file. */
  readonly blob: string | null;
  readonly oldBlobs: readonly (string | null)[];
}

export interface Commit {
  readonly hash: string;
  /** The author's, in milliseconds. */
  readonly time: number;
  readonly parents: readonly string[];
  readonly changes: GitFileChange[];
}

/** The top of the working tree that holds a file. Asking git would cost a process. */
export function findRepository(file: string): string | undefined {
  const folder = path.dirname(file);
  return folder === file
    ? undefined
    : existsSync(path.join(folder, '.git'))
      ? folder
      : findRepository(folder);
}

function invocation(
  root: string,
  args: readonly string[],
): [string[], { cwd: string; env: NodeJS.ProcessEnv; timeout: number; windowsHide: true }] {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !REDIRECTIONS.test(name) && name.toUpperCase() !== 'PATH',
  );
  // A repository that holds the home folder is the user's own, and git may be installed in it.
  const { searchPath } = programSearch(process.env.PATH ?? '', isInside(os.homedir(), root) ? [] : [root]);
  return [
    ['-C', root, '--no-pager', '--literal-pathspecs', ...OVERRIDES, ...args],
    {
      // Windows looks for a program in the working folder first, and a repository may hold a `git.exe`.
      cwd: path.dirname(process.execPath),
      // A partial clone fetches what it lacks. An older git ignores the first of these, but not the second.
      env: {
        ...Object.fromEntries(inherited),
        PATH: searchPath,
        GIT_NO_LAZY_FETCH: '1',
        GIT_ALLOW_PROTOCOL: 'none',
        LC_ALL: 'C',
      },
      timeout: TIMEOUT_MS,
      windowsHide: true,
    },
  ];
}

/** Runs a command, and returns what it printed. */
export async function git(root: string, args: readonly string[]): Promise<string> {
  const [all, options] = invocation(root, args);
  return (await promisify(execFile)('git', all, { ...options, maxBuffer: MAX_OUTPUT_BYTES })).stdout;
}

/** Why a command failed, as a part of a sentence. */
export function gitFailure(error: unknown): string {
  if (errorCode(error) === 'ENOENT') {
    return 'git is not installed';
  }
  const said = /^(?:fatal|error): (.*)/m.exec(errorMessage(error))?.[1];
  return said ? `git said: ${said}` : 'git failed, or took too long';
}

/** Undefined if the clone doesn't hold it, or it is over the limit. */
export function readObjectSync(root: string, hash: string, maxBytes: number): Buffer | undefined {
  const [args, options] = invocation(root, ['cat-file', 'blob', hash]);
  try {
    return execFileSync('git', args, { ...options, maxBuffer: maxBytes, stdio: 'pipe' });
  } catch {
    return undefined;
  }
}

/** "Name <email>" from git's configuration, if it has a name. */
export async function configuredAuthor(folder: string): Promise<string | undefined> {
  const read = async (key: string): Promise<string> =>
    (await git(folder, ['config', '--get', key]).catch(() => '')).trim();
  const [name, email] = await Promise.all([read('user.name'), read('user.email')]);
  return name ? name + (email && ` <${email}>`) : undefined;
}

/** One process. Newest first. */
export async function log(root: string, args: readonly string[]): Promise<Commit[]> {
  const stdout = await git(root, [...LOG, ...args]);
  const commits: Commit[] = [];
  const fields = stdout.split('\0');
  for (let at = 0; at < fields.length; at++) {
    const [first = '', ...words] = fields[at]?.trim().split(' ') ?? [];
    if (first === 'commit') {
      const [hash = '', seconds = '', ...parents] = words;
      commits.push({ hash, time: Number(seconds || NaN) * 1000, parents, changes: [] });
    } else if (first.startsWith(':')) {
      const parentCount = first.lastIndexOf(':') + 1;
      const status = words.at(-1) ?? '';
      const blobs = words.slice(parentCount, -1).map((blob) => (/^0+$/.test(blob) ? null : blob));
      const changed = fields[++at] ?? '';
      commits.at(-1)?.changes.push({
        status,
        path: changed,
        blob: blobs.at(-1) ?? null,
        oldBlobs: blobs.slice(0, -1),
      });
    }
  }
  return commits;
}

/** Reads any number of objects, one at a time, through one process. */
export class ObjectReader {
  private readonly process: ChildProcessByStdio<Writable, Readable, null>;
  private readonly chunks: AsyncIterator<Buffer, undefined>;
  private pending: Buffer = Buffer.alloc(0);

  constructor(
    root: string,
    private readonly maxBytes: number,
  ) {
    const [args, options] = invocation(root, ['cat-file', '--batch']);
    this.process = spawn('git', args, { ...options, stdio: ['pipe', 'pipe', 'ignore'] });
    // A process that fails shows as the end of its output.
    this.process.on('error', () => undefined);
    this.process.stdin.on('error', () => undefined);
    this.chunks = this.process.stdout[Symbol.asyncIterator]();
  }

  /** Undefined if the clone doesn't hold it, or it is over the limit. */
  async read(hash: string): Promise<Buffer | undefined> {
    this.process.stdin.write(`${hash}\n`);
    while (!this.pending.includes('\n')) {
      const { value } = await this.chunks.next();
      if (!value) {
        return undefined;
      }
      this.pending = Buffer.concat([this.pending, value]);
    }
    const header = await this.take(this.pending.indexOf('\n') + 1);
    const size = Number(header?.toString().split(' ')[2]);
    return Number.isNaN(size) ? undefined : (await this.take(size + 1))?.subarray(0, size);
  }

  close(): void {
    this.process.stdin.end();
    this.process.stdout.destroy();
  }

  private async take(length: number): Promise<Buffer | undefined> {
    const parts: Buffer[] = [];
    for (let left = length; left > 0;) {
      const chunk = this.pending.length > 0 ? this.pending : (await this.chunks.next()).value;
      if (!chunk) {
        return undefined;
      }
      if (length <= this.maxBytes) {
        parts.push(chunk.subarray(0, left));
      }
      this.pending = chunk.subarray(left);
      left -= chunk.length;
    }
    return length <= this.maxBytes ? Buffer.concat(parts) : undefined;
  }
}
