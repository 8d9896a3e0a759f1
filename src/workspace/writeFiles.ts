import { access, constants, lstat, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { errorCode, LensError, errorMessage } from '../base/errors';
import type { FileChange } from '../base/fileChange';
import { decodeText } from '../base/text';

type ShowPath = (file: string) => string;

/**
 * Writes every change or none. A file keeps its encoding and byte order mark. It is written in
 * place, so it also keeps its owner, its mode and any links to it.
 */
export async function writeChanges(changes: readonly FileChange[], showPath: ShowPath): Promise<void> {
  const originals = await Promise.all(changes.map((change) => checkWritable(change, showPath)));
  const undoSteps: (() => Promise<void>)[] = [];
  for (const [index, { file, after }] of changes.entries()) {
    const original = originals[index];
    try {
      if (original) {
        undoSteps.push(() => writeFile(file, original));
        await writeFile(file, encodeLike(original, after));
      } else {
        const newFolder = await mkdir(path.dirname(file), { recursive: true });
        await writeFile(file, '', { flag: 'wx' });
        undoSteps.push(() => rm(newFolder ?? file, { recursive: true }));
        await writeFile(file, after);
      }
    } catch (error) {
      await Promise.allSettled(undoSteps.map((undo) => undo()));
      throw notChanged(
        showPath(file),
        `It could not be written (${errorCode(error) ?? errorMessage(error)}).`,
      );
    }
  }
}

/** Fails unless the change can be made without losing anything. Returns the file's bytes, if it exists. */
export async function checkWritable(
  { file, before }: FileChange,
  showPath: ShowPath,
): Promise<Buffer | undefined> {
  const bytes = await readFile(file).catch(() => undefined);
  // Undoing a failed change deletes the new files, so nothing else may have their names.
  if (!bytes && (await lstat(file).catch(() => undefined))) {
    throw notChanged(showPath(file), 'It is a folder, a broken link or a file that cannot be read.');
  }
  if ((bytes ? decodeText(bytes) : null) !== before) {
    throw notChanged(showPath(file), 'It has changed since it was read. Try again.');
  }
  if (bytes && !encodeLike(bytes, before ?? '').equals(bytes)) {
    throw notChanged(showPath(file), 'It is not valid UTF-8 or UTF-16. Save it as UTF-8.');
  }
  if (bytes) {
    await access(file, constants.W_OK).catch(() => {
      throw notChanged(showPath(file), 'It is read-only.');
    });
  }
  return bytes;
}

export function notChanged(name: string, cause: string): LensError {
  return new LensError('bad-input', `${name}: ${cause} No file was changed.`);
}

function encodeLike(original: Uint8Array, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  const marked = encoding ? `\ufeff${text}` : text;
  const bytes = Buffer.from(marked, encoding?.startsWith('utf-16') ? 'utf16le' : 'utf8');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
