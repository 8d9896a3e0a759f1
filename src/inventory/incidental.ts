import path from 'node:path';
import { kindOfFile, kindOfIncidentalFile } from '../ecosystems/dependencyFiles';
import { ancestorFolders } from './workspaceFiles';

export function isIncidentalFile(file: string): boolean {
  return kindOfIncidentalFile(file) !== undefined;
}

/** Tells the source files of a project, which name no packages and are too many to read. */
export function projectSourceTest(files: readonly string[]): (file: string) => boolean {
  const manifests = new Set(files.map((file) => `${kindOfFile(file)?.format} ${path.dirname(file)}`));
  return (file) => {
    const format = kindOfIncidentalFile(file)?.sourceOf;
    return (
      format !== undefined &&
      [...ancestorFolders(file)].some((folder) => manifests.has(`${format} ${folder}`))
    );
  };
}
