import { createReadStream } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { LensError } from '../base/errors';
import type { Problem } from '../model/problems';
import { MIB } from '../base/sizes';
import { decodeText } from '../base/text';
import {
  CANDIDATE_NAMES,
  FOLDER_NAMES,
  type IgnoreFormatName,
  formatOfFound,
  formatOfNamed,
  hasName,
} from './kinds';
import { modifiedAt, readText } from '../workspace/readFile';
import { notChanged } from '../workspace/writeFiles';

/** The largest real one known has 0.3 MB. OpenVEX for a whole distribution has a few. */
export const MAX_IGNORE_FILE_BYTES = 16 * MIB;

/** A namespace or a context comes at the top, after a license at most. */
export const HEAD_BYTES = 16 * 1024;

/** In these files, the key that shows the format can be anywhere. */
const READ_WHOLE = /^package\.json$|vex|\.(ya?ml|toml)$/i;

export const TRIVY_CONFIG = 'trivy.yaml';

/** The editor searches at every start, so there a JSON file needs "vex" in its name, or must be open. */
export const SEARCHED_NAMES = [...CANDIDATE_NAMES, TRIVY_CONFIG].flatMap((name) =>
  name === '*.json' ? ['*vex*.json', '*vex/*.json'] : name,
);

export interface IgnoreFileName {
  /** An absolute path. */
  readonly file: string;
  readonly format: IgnoreFormatName;
  /** The folder of the scanner's configuration, if that names the file. */
  readonly home?: string;
}

export interface IgnoreFile extends IgnoreFileName {
  readonly text: string;
}

/** An ignore file as an earlier commit has it. */
export interface CommittedIgnoreFile extends IgnoreFile {
  readonly commit: string;
}

/** A file that can't be read is a problem, and never stops the others. Any other error is a bug. */
export function unreadable(file: string, error: unknown): Problem {
  if (!(error instanceof LensError)) {
    throw error;
  }
  return { code: 'ignore-file-unreadable', severity: 'error', file, line: error.line, cause: error.message };
}

/**
 * True also for a file that can name an ignore file. A copy in a build folder, or a download there, must not
 * suppress findings in the rest of the project.
 */
export function mayBeIgnoreFile(file: string, isInIgnoredFolder = false): boolean {
  return hasName(file, isInIgnoredFolder ? FOLDER_NAMES : CANDIDATE_NAMES) || isTrivyConfig(file);
}

export function isTrivyConfig(file: string): boolean {
  return hasName(file, [TRIVY_CONFIG]);
}

function sampleSize(file: string): number {
  return READ_WHOLE.test(path.basename(file)) ? MAX_IGNORE_FILE_BYTES : HEAD_BYTES;
}

/** True if the file's start shows that it is something else, as that of a lockfile does. */
export function isRuledOut(file: string, head: string): boolean {
  return sampleSize(file) === HEAD_BYTES && !asIgnoreFile(file, head);
}

/**
 * For text that is in memory already.
 * @param configured What a scanner's configuration says the file is.
 */
export function asIgnoreFile(
  file: string,
  text: string,
  configured?: IgnoreFileName,
): IgnoreFile | undefined {
  const format = configured?.format ?? formatOfFound(file, text.slice(0, sampleSize(file)));
  return format && { ...configured, file, format, text };
}

/** Empty if the file can't be read. */
export function readHead(file: string, bytes = HEAD_BYTES): Promise<string> {
  return firstBytes(file, bytes).then(decodeText);
}

function firstBytes(file: string, bytes: number): Promise<Buffer> {
  return buffer(createReadStream(file, { end: bytes - 1 })).catch(() => Buffer.alloc(0));
}

/** The encoding that the file's byte order mark announces, or null if it has none. */
export async function readByteOrderMark(file: string): Promise<string | null> {
  return getBOMEncoding(await firstBytes(file, 3));
}

/** Windows PowerShell's `>` writes UTF-16. Trivy can't read that, and TOML doesn't allow it. */
export async function isUnreadUtf16({ file, format }: IgnoreFileName): Promise<boolean> {
  const needsUtf8 = ['trivy', 'osvScanner', 'cargoAudit'].includes(format);
  return needsUtf8 && (await readByteOrderMark(file))?.startsWith('utf-16') === true;
}

/** Gives `parse` the file's text, or null if there is no such file. A failure names the file. */
export async function parseFile<T>(file: string, parse: (text: string | null) => T): Promise<T> {
  try {
    return parse((await modifiedAt(file)) === undefined ? null : await readText(file, MAX_IGNORE_FILE_BYTES));
  } catch (error) {
    throw error instanceof LensError ? notChanged(file, error.message) : error;
  }
}

export async function formatOfFile(file: string): Promise<IgnoreFormatName | undefined> {
  return formatOfFound(file, await readHead(file, sampleSize(file)));
}

/** A file that a search found. Undefined if it is something else, as most `.xml` and `.json` files are. */
export async function readFound(file: string): Promise<IgnoreFile | undefined> {
  const format = await formatOfFile(file);
  return format && { file, format, text: await readText(file, MAX_IGNORE_FILE_BYTES) };
}

/** A file that a configuration names. Undefined if there is none yet. */
export async function readConfigured(name: IgnoreFileName): Promise<IgnoreFile | undefined> {
  const exists = (await modifiedAt(name.file)) !== undefined;
  return exists ? { ...name, text: await readText(name.file, MAX_IGNORE_FILE_BYTES) } : undefined;
}

/** A file that the user named. It is known by its content if its name is unusual. */
export async function readNamed(file: string): Promise<IgnoreFile> {
  return asNamedIgnoreFile(file, await readText(file, MAX_IGNORE_FILE_BYTES));
}

export function asNamedIgnoreFile(file: string, text: string): IgnoreFile {
  const format = formatOfNamed(file, text);
  if (!format) {
    throw new LensError('bad-input', 'Its name and content do not match any known ignore file format.');
  }
  return { file, format, text };
}
