import path from 'node:path';
import { foldersUpFrom } from '../workspace/paths';
import { readText } from '../workspace/readFile';
import type { ScratchCopy } from '../workspace/runner/scratchCopy';
import { type ToolCommand, ToolError } from '../workspace/runner/toolRunner';
import type { ToolFiles } from '../workspace/runner/toolFiles';
import type { Entry } from './dependency';
import { MAX_DEPENDENCY_FILE_BYTES } from './limits';

/** A project that its tool is asked about. Paths are absolute. */
export interface ResolveTarget {
  readonly folder: string;
  /** The manifest that the tool starts from. */
  readonly manifest: string;
  /** With it, the project's other manifests that no manifest includes. */
  readonly manifests: readonly string[];
  readonly isInstalled: (program: string) => Promise<boolean>;
  readonly env: NodeJS.ProcessEnv;
}

/** Says how a project's own tool would be asked. It starts nothing, so the user can see the commands first. Undefined if the tool can't tell. */
export type Resolver = (target: ResolveTarget) => ToolRun | undefined | Promise<ToolRun | undefined>;

export interface ToolRun {
  /** As in "Resolve with Gradle". */
  readonly tool: string;
  /** The top of the build, which may have more projects than the one that was asked about. */
  readonly folder: string;
  readonly files: ToolFiles;
  readonly commands: readonly ToolCommand[];
  run(copy: ScratchCopy): Promise<ToolAnswer[]>;
}

export type ToolPackage = Pick<
  Entry,
  'name' | 'alias' | 'version' | 'source' | 'registry' | 'dev' | 'direct' | 'keys' | 'needs'
>;

/** What the tool said about the project of one manifest. Paths are those of the originals. */
export interface ToolAnswer {
  readonly manifest: string;
  /** From a tool that writes a lockfile. */
  readonly lockfile?: { readonly file: string; readonly text: string };
  /** From any other. */
  readonly packages?: readonly ToolPackage[];
  /** What it could not resolve, although it ended well. */
  readonly unresolved?: readonly string[];
  /** The import paths of the dependencies' packages that are compiled into the build or the tests. */
  readonly compiled?: readonly string[];
}

/** Any short string in quotes, for a build script that can read any file. */
export const QUOTED_PATH = String.raw`["']([^"'\s:]{2,200})["']`;

/** A run that writes a lockfile beside the manifest. The first of the names that exists then is read. */
export function lockfileRun(
  { folder, manifest }: Pick<ResolveTarget, 'folder' | 'manifest'>,
  tool: string,
  files: ToolFiles,
  command: ToolCommand,
  ...names: string[]
): ToolRun {
  return {
    tool,
    folder,
    files,
    commands: [command],
    async run(copy) {
      const { lastLines } = await copy.run(command);
      for (const file of names.map((name) => path.join(folder, name))) {
        const text = await copy.read(file);
        if (text !== undefined) {
          return [{ manifest, lockfile: { file, text } }];
        }
      }
      throw new ToolError('failed', `${command.program} wrote no lockfile.`, lastLines);
    },
  };
}

/** Empty if the file is missing or unreadable, which the tool then reports. */
export function readProjectText(...parts: string[]): Promise<string> {
  return readText(path.join(...parts), MAX_DEPENDENCY_FILE_BYTES).catch(() => '');
}

/** The nearest folder, from this one up, whose file of this name passes the test. */
export async function findFolderAbove(
  start: string,
  name: string,
  test: (text: string, folder: string) => boolean,
): Promise<string | undefined> {
  for (const folder of foldersUpFrom(start)) {
    if (test(await readProjectText(folder, name), folder)) {
      return folder;
    }
  }
  return undefined;
}
