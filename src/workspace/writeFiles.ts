import { access, constants, lstat, mkdir, readFile, rm, rmdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { uniq, uniqBy } from 'es-toolkit';
import { errorCode, LensError } from '../base/errors';
import type { FileUpdate } from '../base/fileChange';
import { decodeText } from '../base/text';
import { foldersUpFrom, resolveLinks, tryStat } from './paths';

type ShowPath = (file: string) => string;

export interface FileContent {
  readonly file: string;
  /** Null deletes the file. */
  readonly content: string | Uint8Array | AsyncIterable<string | Uint8Array> | null;
}

/** The lock of a killed process is taken over after `stale` milliseconds. A writer waits for half a minute. */
const LOCKING = { stale: 5000, retries: { retries: 200, minTimeout: 10, maxTimeout: 150, randomize: true } };

/** Each failed attempt means that another writer has finished. */
const MAX_ATTEMPTS = 100;

const OWN_STREAM = /^\/dev\/(stdout|stderr|fd\/\d+)$/;

class FileChangedError extends LensError {}

/**
 * The one way in which a user's file is written. Whatever stops it, each file has its old content or
 * its new content, and none is replaced before all are on the disk. A file keeps its mode and its
 * owner, and a link is followed.
 */
export function writeFiles(files: readonly FileContent[], showPath: ShowPath): Promise<void> {
  return withFolders(files, showPath, () => replaceAll(files, showPath));
}

/**
 * Like `writeFiles`, for changes to text that was read earlier. Fails if another writer came first.
 * A file keeps its encoding and byte order mark.
 */
export async function writeChanges(changes: readonly FileUpdate[], showPath: ShowPath): Promise<void> {
  const distinct = uniqBy(changes, ({ file, after }) => JSON.stringify([resolveLinks(file), after]));
  await withFolders(distinct, showPath, () =>
    withLocks(distinct, showPath, async () => {
      const [wanted, originals]: [FileContent[], FileContent[]] = [[], []];
      for (const change of distinct) {
        const [{ file, after }, original] = [change, await checkWritable(change, showPath)];
        wanted.push({ file, content: original && after !== null ? encodeLike(original, after) : after });
        originals.push({ file, content: original ?? null });
      }
      await replaceAll(wanted, showPath, originals);
    }),
  );
}

/** Runs a task that reads files and calls `writeChanges`, and runs it again if another writer came first. */
export async function retryIfChanged<T>(task: () => Promise<T>, attemptsLeft = MAX_ATTEMPTS): Promise<T> {
  try {
    return await task();
  } catch (error) {
    if (error instanceof FileChangedError && attemptsLeft > 1) {
      return retryIfChanged(task, attemptsLeft - 1);
    }
    throw error;
  }
}

/** Fails unless the change can be made without losing anything. Returns the file's bytes, if it exists. */
async function checkWritable({ file, before }: FileUpdate, showPath: ShowPath): Promise<Buffer | undefined> {
  const bytes = await readFile(file).catch(() => undefined);
  // Undoing a failed change deletes the new files, so nothing else may have their names.
  if (!bytes && (await lstat(file).catch(() => undefined))) {
    throw notChanged(showPath(file), 'It is a folder, a broken link or a file that cannot be read.');
  }
  if ((bytes ? decodeText(bytes) : null) !== before) {
    const { kind, message } = notChanged(showPath(file), 'It has changed since it was read. Try again.');
    throw new FileChangedError(kind, message);
  }
  if (bytes && !encodeLike(bytes, before ?? '').equals(bytes)) {
    throw notChanged(showPath(file), 'It is not valid UTF-8 or UTF-16. Save it as UTF-8.');
  }
  await refuseReadOnly(file, showPath);
  return bytes;
}

export function notChanged(name: string, cause: string): LensError {
  return new LensError('bad-input', `${name}: ${cause} No file was changed.`);
}

/** A rename would replace such a file all the same. */
async function refuseReadOnly(file: string, showPath: ShowPath): Promise<void> {
  await access(file, constants.W_OK).catch((error: unknown) => {
    if (errorCode(error) !== 'ENOENT') {
      throw notChanged(showPath(file), 'It is read-only.');
    }
  });
}

/** @param originals What to put back if a rename fails after others have succeeded. */
async function replaceAll(
  files: readonly FileContent[],
  showPath: ShowPath,
  originals: readonly FileContent[] = [],
): Promise<void> {
  const { default: writeAtomically } = await import('write-file-atomic');
  const targets = new Set<string>();
  for (const { file } of files) {
    if (targets.has(resolveLinks(file))) {
      throw notChanged(showPath(file), 'It would be written twice, with different content.');
    }
    targets.add(resolveLinks(file));
    await refuseReadOnly(file, showPath);
  }
  const done = new Set<string>();
  let failed: string | undefined;

  // The library renames a draft when its callback returns, so nesting stages all before the first rename.
  const replaceFrom = async (index: number): Promise<void> => {
    const { file, content } = files[index] ?? {};
    if (file === undefined || content === undefined) {
      return;
    }
    try {
      if (content === null) {
        await replaceFrom(index + 1);
        await rm(file, { force: true });
      } else if (isStream(file)) {
        await writeFile(file, content, { flag: 'a' });
        await replaceFrom(index + 1);
      } else {
        const stage = (draft: string): unknown =>
          writeFile(draft, content, { flush: true }).then(() => replaceFrom(index + 1));
        await writeAtomically(file, '', { tmpfileCreated: stage });
      }
      done.add(file);
    } catch (error) {
      failed ??= file;
      throw error;
    }
  };

  try {
    await replaceFrom(0);
  } catch (error) {
    for (const original of originals.filter(({ file }) => done.has(file))) {
      await replaceAll([original], showPath).then(
        () => done.delete(original.file),
        () => undefined,
      );
    }
    throw explainFailure(error, showPath(failed ?? ''), [...done].map(showPath));
  }
}

/** A pipe, a device or one of this process's own streams is written to, and never replaced. */
function isStream(file: string): boolean {
  return OWN_STREAM.test(file) || tryStat(file)?.isFile() === false;
}

/** An error that is not the file system's comes from the content, and is returned as it is. */
function explainFailure(error: unknown, name: string, changed: readonly string[] = []): unknown {
  const code = errorCode(error);
  if (!code || !/^E[A-Z]+$/.test(code)) {
    return error;
  }
  const cause =
    code === 'ELOCKED'
      ? 'Another program is writing it. Try again.'
      : ['ENOSPC', 'EDQUOT'].includes(code)
        ? 'The disk that contains it is full. Free some space, and try again.'
        : `It could not be written (${code}).`;
  const outcome = changed.length > 0 ? `Only ${changed.join(', ')} changed.` : 'No file was changed.';
  return new LensError('storage', `${name}: ${cause} ${outcome}`, { cause: error });
}

/** Creates the folders that the files need, and removes those that end up empty. */
async function withFolders(
  files: readonly { readonly file: string }[],
  showPath: ShowPath,
  task: () => Promise<void>,
): Promise<void> {
  survivePastSizeLimit();
  const removable: string[] = [];
  try {
    for (const { file } of files) {
      const folder = path.dirname(path.resolve(file));
      // A hidden folder, such as `.cargo`, is only there for the files in it.
      const isHidden = path.basename(folder).startsWith('.') && folder !== process.cwd();
      removable.push(...foldersUpFrom(folder).filter((each, up) => (isHidden && up === 0) || !tryStat(each)));
      await mkdir(folder, { recursive: true }).catch((error: unknown) => {
        throw explainFailure(error, showPath(file));
      });
    }
    await task();
  } finally {
    for (const folder of uniq(removable).sort().reverse()) {
      await rmdir(folder).catch(() => undefined);
    }
  }
}

async function withLocks(
  files: readonly { readonly file: string }[],
  showPath: ShowPath,
  task: () => Promise<void>,
): Promise<void> {
  const { lock } = (await import('proper-lockfile')).default;
  const releases: (() => Promise<void>)[] = [];
  try {
    // Every process takes them in the same order, so no two wait for each other.
    for (const file of uniq(files.map((each) => resolveLinks(each.file))).sort()) {
      const place = { lockfilePath: `${file}.cve-lens-lock`, realpath: false };
      // The default throws from a timer, which would end the process. The files are whole either way.
      const onCompromised = (): void => undefined;
      const options = { ...LOCKING, ...place, onCompromised };
      // Only a lock that is held is worth waiting for, and the library retries every error.
      const release = await lock(file, { ...options, retries: 0 })
        .catch((error: unknown) => {
          if (errorCode(error) !== 'ELOCKED') {
            throw error;
          }
          return lock(file, options);
        })
        .catch((error: unknown) => {
          throw explainFailure(error, showPath(file));
        });
      releases.push(release);
    }
    await task();
  } finally {
    await Promise.allSettled(releases.map((release) => release()));
  }
}

/** Both libraries end the process on SIGXFSZ unless someone else listens. Node alone reports EFBIG. */
function survivePastSizeLimit(): void {
  if (process.platform !== 'win32' && !process.listeners('SIGXFSZ').includes(ignoreSignal)) {
    process.on('SIGXFSZ', ignoreSignal);
  }
}

function ignoreSignal(): void {
  // The write that caused it fails with an error of its own.
}

function encodeLike(original: Uint8Array, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  const marked = encoding ? `\ufeff${text}` : text;
  const bytes = Buffer.from(marked, encoding?.startsWith('utf-16') ? 'utf16le' : 'utf8');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
