import path from 'node:path';
import { memoize } from 'es-toolkit';
import { indexBy } from '../base/lists';
import { kindOfFile, kindOfIncidentalFile } from '../ecosystems/dependencyFiles';
import { foldersUpFrom } from '../workspace/paths';
import { isWithinAny } from './workspaceFiles';

export function isIncidentalFile(file: string): boolean {
  return kindOfIncidentalFile(file) !== undefined;
}

/** Tells the source files of a project, which name no packages and are too many to read. */
export function projectSourceTest(files: readonly string[]): (file: string) => boolean {
  const findMarks = memoize((name: RegExp) =>
    indexBy(
      files.filter((file) => name.test(file)),
      (file) => [path.dirname(file)],
    ),
  );
  return (file) => {
    const name = kindOfIncidentalFile(file)?.sourceMark;
    return (
      name !== undefined &&
      foldersUpFrom(file).some((folder) =>
        findMarks(name)
          .get(folder)
          ?.some((mark) => mark !== file),
      )
    );
  };
}

/** Leaves out the packages that a tool has installed beside its lockfile. */
export function withoutInstalled(files: readonly string[]): string[] {
  const folders = new Set(
    files.flatMap(
      (file) => kindOfFile(file)?.installFolders?.map((name) => path.join(file, '..', name)) ?? [],
    ),
  );
  return files.filter((file) => folders.size === 0 || !isWithinAny(folders, file));
}
