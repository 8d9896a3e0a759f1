import { once } from 'node:events';
import { errorCode } from '../base/errors';
import { oneLine } from '../base/escape';
import { describeProblemAt, type Problem } from '../model/problems';
import { showPathFrom } from '../workspace/paths';
import { EXIT } from './exitStatus';
import { wrap } from './wrap';

let isClosed = false;

/**
 * A reader such as `head` may leave early. That is not a failure, and no success either: the command
 * runs on without output, so that its exit status is the same.
 */
export function handleOutputErrors(): void {
  process.stdout.on('error', (error: Error) => {
    if (errorCode(error) !== 'EPIPE') {
      warn(`The result could not be written: ${error.message}`);
      process.exit(EXIT.failed);
    }
    isClosed = true;
  });
  process.stderr.on('error', () => undefined);
}

/** A command whose only work left is to print can stop. */
export function isOutputClosed(): boolean {
  return isClosed;
}

/** Writes a line of the result, and waits if the reader is slow. Outside text must be `oneLine` already. */
export function print(line: string): Promise<void> {
  return write(`${line}\n`);
}

/** For text that has its own line breaks. */
export async function write(text: string): Promise<void> {
  if (!isClosed && !process.stdout.write(text)) {
    await once(process.stdout, 'drain').catch(() => undefined);
  }
}

/** JSON leaves the C1 controls as they are, and some terminals obey them. */
export function toJsonLine(value: unknown): string {
  return `${JSON.stringify(value)}\n`.replace(
    /[\x7f-\x9f]/g,
    (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
  );
}

export function printJson(value: unknown): Promise<void> {
  return write(toJsonLine(value));
}

export async function printTable(
  header: readonly string[],
  rows: readonly (readonly string[])[],
): Promise<void> {
  const table = [header, ...rows].map((row) => row.map(oneLine));
  const widths = header.map((_, column) =>
    table.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  for (const row of table) {
    await print(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
  }
}

export function warn(message: string): void {
  process.stderr.write(`cve-lens: ${oneLine(message)}\n`);
}

export function warnWrapped(message: string): void {
  process.stderr.write(`${wrap(`cve-lens: ${oneLine(message)}`).join('\n')}\n`);
}

export function warnOfProblem(problem: Problem): void {
  warn(describeProblemAt(problem, displayPath));
}

/** Relative to the working directory, with `/`. */
export function displayPath(file: string): string {
  return showPathFrom(process.cwd())(file);
}
