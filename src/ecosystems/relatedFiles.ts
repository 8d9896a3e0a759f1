import path from 'node:path';
import { LensError } from '../base/errors';
import type { Span } from '../base/span';
import type { ReadContext, SharedParser } from './readContext';
import type { ListingProblem } from './dependency';

/** The folder of the file being read, then each one above it in the workspace. */
export function foldersUpward(context: ReadContext): string[] {
  const folders: string[] = [];
  let folder = path.dirname(context.file);
  while (folder !== folders.at(-1) && context.canRead(folder)) {
    folders.push(folder);
    folder = path.dirname(folder);
  }
  return folders;
}

/** A path that one file gives for another, with the separators of any system. */
export function resolveFrom(file: string, written: string): string {
  return path.resolve(path.dirname(file), written.replaceAll('\\', '/'));
}

/** As `context.parse`, but it returns the error: one bad file must not hide what the others declare. */
export function tryParse<Parsed>(
  context: ReadContext,
  file: string,
  parser: SharedParser<Parsed>,
): Parsed | LensError | undefined {
  try {
    return context.parse(file, parser);
  } catch (error) {
    if (error instanceof LensError) {
      return error;
    }
    throw error;
  }
}

/** @param error Undefined if there is no such file. */
export function includeProblem(included: string, error: LensError | undefined, span: Span): ListingProblem {
  const cause = error?.message ?? 'It was not found in the workspace.';
  return { code: 'include-unreadable', severity: 'warning', isUnread: true, span, included, cause };
}

export function cycleProblem(included: string, span: Span): ListingProblem {
  return { code: 'include-cycle', severity: 'note', span, included };
}
