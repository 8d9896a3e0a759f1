import { chmod } from 'node:fs/promises';
import path from 'node:path';
import { omitBy } from 'es-toolkit';
import { errorMessage, LensError } from '../../base/errors';
import { MIB } from '../../base/sizes';
import { MINUTE, SECOND } from '../../base/time';
import type { CallOptions } from '../../model/intel';
import { programSearch, type ProgramSearch } from './findProgram';
import { MAX_TOOL_OUTPUT_BYTES, runProgram } from './runProgram';

const DEFAULT_TIMEOUT_MS = 10 * MINUTE;
const LAST_LINES = 15;

/** Our own credentials, and what a git hook sets to point git at the user's repository. */
const NOT_INHERITED = /^(CVE_LENS_|GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY)$)/i;

export interface ToolCommand {
  /** An installed program's name, or `./` and the name of a script of the project, such as its Gradle wrapper. */
  readonly program: string;
  readonly args: readonly string[];
  /** Added to the user's environment. Undefined removes a variable. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Where it runs, as a path of the original. The default is the project's folder. */
  readonly folder?: string;
}

export interface ToolOutput {
  readonly status: number | null;
  readonly stdout: string;
  /** The last 16,000 characters of both streams. */
  readonly tail: string;
  /** The end of what it printed, fit to show: with the original's paths, and no colours or passwords. */
  readonly lastLines: readonly string[];
}

export interface RunnerOptions extends CallOptions {
  /** For each command. */
  readonly timeoutMs?: number;
  /** The default is this process's. */
  readonly env?: NodeJS.ProcessEnv;
  /** The folders that the user opened or named. No program in them is taken for an installed tool. */
  readonly roots?: readonly string[];
}

/** A tool is missing, failed or took too long. */
export class ToolError extends LensError {
  constructor(
    readonly code: 'missing' | 'failed' | 'timeout',
    /** One sentence. */
    readonly summary: string,
    readonly lastLines: readonly string[] = [],
  ) {
    super('tool', [summary, ...lastLines.map((line) => `  ${line}`)].join('\n'));
  }
}

/** Finds a project's tools, and runs them in the user's environment. */
export class ToolRunner {
  private readonly env: NodeJS.ProcessEnv;
  private readonly programs: ProgramSearch;

  constructor(
    private readonly options: RunnerOptions,
    project: string,
    /** Makes a tool's text fit to show. */
    private readonly toLines: (text: string) => string[],
  ) {
    const { env = process.env, roots = [] } = options;
    const searchPath = Object.entries(env).find(([name]) => name.toUpperCase() === 'PATH')?.[1];
    this.programs = programSearch(searchPath ?? '', [project, ...roots]);
    this.env = omitBy(env, (_, name) => NOT_INHERITED.test(name) || /^path$/i.test(name));
  }

  async isInstalled(program: string): Promise<boolean> {
    return (await this.programs.find(program)) !== undefined;
  }

  async run({ program, args, env }: ToolCommand, cwd: string): Promise<ToolOutput> {
    const { signal, onProgress, timeoutMs = DEFAULT_TIMEOUT_MS } = this.options;
    const file = await this.locate(program, cwd);
    onProgress?.({ message: `Running ${[program, ...args].join(' ')}` });
    const { status, stdout, tail, stoppedBy } = await runProgram(file, args, {
      cwd,
      // Without the last, a `.cmd` file looks for `node` or `java` in the working folder first.
      env: {
        ...this.env,
        ...env,
        PATH: this.programs.searchPath,
        PWD: cwd,
        NoDefaultCurrentDirectoryInExePath: '1',
      },
      timeoutMs,
      signal,
    }).catch((error: unknown) => {
      signal?.throwIfAborted();
      throw new ToolError('failed', `${program} could not be started: ${errorMessage(error)}.`);
    });
    const lastLines = this.toLines(tail).slice(-LAST_LINES);
    if (stoppedBy === 'timeout') {
      throw new ToolError(
        'timeout',
        `${program} did not end within ${timeoutMs / SECOND} seconds.`,
        lastLines,
      );
    }
    if (stoppedBy) {
      throw new ToolError('failed', `${program} printed more than ${MAX_TOOL_OUTPUT_BYTES / MIB} MB.`);
    }
    return { status, stdout, tail, lastLines };
  }

  private async locate(program: string, cwd: string): Promise<string> {
    if (program.startsWith('./')) {
      const script = path.join(cwd, program);
      // A script that was committed on Windows is not marked as executable.
      await chmod(script, 0o700).catch(() => undefined);
      return script;
    }
    const file = await this.programs.find(program);
    if (!file) {
      throw new ToolError(
        'missing',
        `${program} is not installed: it is in no folder on PATH outside the project.`,
      );
    }
    return file;
  }
}
