import { isDeepStrictEqual } from 'node:util';
import path from 'node:path';
import * as vscode from 'vscode';
import { LensError } from '../../base/errors';
import { MIB } from '../../base/sizes';
import { modifiedAt } from '../../workspace/readFile';
import {
  asIgnoreFile,
  HEAD_BYTES,
  type IgnoreFile,
  type IgnoreFileName,
  isRuledOut,
  MAX_IGNORE_FILE_BYTES,
  mayBeIgnoreFile,
  readConfigured,
  readFound,
  readHead,
  SEARCHED_NAMES,
  isTrivyConfig,
} from '../../suppressions/ignoreFiles';
import { watchFiles } from '../watchFiles';
import { globForNames, WorkspaceFiles } from '../workspaceFiles';

// Dependency-Check's file can have any name, and reading every XML file of a workspace is slow.

/** Where a project passes a suppression file to Dependency-Check. */
const BUILD_FILE_NAMES = [
  'pom.xml',
  'build.xml',
  '*.gradle',
  '*.gradle.kts',
  'build.sbt',
  'jenkinsfile',
  '.gitlab-ci.yml',
  'azure-pipelines.yml',
  '.github/workflows/*.yml',
  '.github/workflows/*.yaml',
];

const LIKELY_NAME = /suppress|dependency.?check|owasp|false.?positive|\bcves?\b/i;

/** By its own name or its folder's. */
function hasLikelyName(file: string): boolean {
  return LIKELY_NAME.test(`${path.basename(path.dirname(file))}/${path.basename(file)}`);
}

/** The names of the XML files that a build file mentions, if it mentions suppressions at all. */
async function xmlNamesIn(buildFile: string): Promise<string[]> {
  const text = await readHead(buildFile, MIB);
  const words = /suppress/i.test(text) ? text.toLowerCase().split(/[^\p{L}\p{N}_.-]+/u) : [];
  return words.filter((word) => word.endsWith('.xml'));
}

/** An ignore file as it is now, or why it can't be read. The object stays the same until the file changes. */
export type OpenIgnoreText = IgnoreFile | { readonly file: string; readonly error: LensError };

/** The ignore files of the workspace and those that are open, with any unsaved edits. */
export class IgnoreTexts implements vscode.Disposable {
  private readonly files = new WorkspaceFiles(() => [globForNames(SEARCHED_NAMES)], mayBeIgnoreFile);
  /** Undefined for a file that turned out to be something else. */
  private readonly known = new Map<string, Promise<OpenIgnoreText | undefined>>();
  private readonly touched = new Set<string>();
  private readonly subscriptions: vscode.Disposable;
  private readonly xmlFilter: XmlFilter;
  private readonly configured: ConfiguredFiles;
  private includesAllXml = false;

  /** @param onTouch Called when a file may have changed, and told whether that happened on disk. */
  constructor(onTouch: (file: string, onDisk: boolean) => void) {
    const touch = (files: Iterable<string>, onDisk: boolean): void => {
      for (const file of files) {
        this.touched.add(file);
        onTouch(file, onDisk);
      }
    };
    this.xmlFilter = new XmlFilter((file) => onTouch(file, true));
    this.configured = new ConfiguredFiles((file) => touch([file], true));
    this.subscriptions = vscode.Disposable.from(
      this.files,
      this.configured,
      this.xmlFilter,
      this.files.onDidChange((files) => touch(files, true)),
      vscode.workspace.onDidOpenTextDocument((document) => touch(this.candidatePath(document), false)),
      vscode.workspace.onDidCloseTextDocument((document) => touch(this.candidatePath(document), false)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => touch(this.candidatePath(document), false)),
    );
  }

  includeAllXml(): void {
    this.includesAllXml = true;
  }

  async read(): Promise<OpenIgnoreText[]> {
    const listed = await this.files.list();
    const earlier = [...this.configured.names.keys()];
    await this.configured.update(listed);
    const { names } = this.configured;
    // The configuration decides how these are read, and it may have changed.
    [...earlier, ...names.keys()].forEach((file) => this.touched.add(file));
    const wanted = new Set(this.includesAllXml ? listed : await this.xmlFilter.filter(listed));
    // A file that was once open stays known after it is closed.
    const watched = new Set(listed.filter((file) => wanted.has(file) || this.known.has(file)));
    const open = vscode.workspace.textDocuments.flatMap((document) => this.candidatePath(document));
    const files = new Set([...watched, ...names.keys(), ...open]);
    for (const file of [...this.known.keys()].filter((each) => !files.has(each))) {
      this.known.delete(file);
    }
    const texts: (OpenIgnoreText | undefined)[] = [];
    for (const file of files) {
      const before = this.known.get(file);
      // No event tells that a file which is only open has been deleted.
      const mayDiffer = this.touched.delete(file) || !watched.has(file);
      const now = mayDiffer || !before ? readAgain(file, names.get(file), before) : before;
      this.known.set(file, now);
      texts.push(await now);
    }
    return texts.flatMap((text) => text ?? []);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private candidatePath({ uri: { scheme, fsPath } }: vscode.TextDocument): string[] {
    return scheme === 'file' && (mayBeIgnoreFile(fsPath) || this.configured.names.has(fsPath))
      ? [fsPath]
      : [];
  }
}

async function readAgain(
  file: string,
  name: IgnoreFileName | undefined,
  known: Promise<OpenIgnoreText | undefined> | undefined,
): Promise<OpenIgnoreText | undefined> {
  const [before, now] = await Promise.all([known, readNow(file, name)]);
  return isDeepStrictEqual(before, now) ? before : now;
}

function documentStart(document: vscode.TextDocument): string {
  let head = '';
  for (let line = 0; line < document.lineCount && head.length < HEAD_BYTES; line++) {
    head += `${document.lineAt(line).text}\n`;
  }
  return head;
}

async function readNow(file: string, name: IgnoreFileName | undefined): Promise<OpenIgnoreText | undefined> {
  const edited = vscode.workspace.textDocuments.find(
    ({ uri, isDirty }) => isDirty && uri.scheme === 'file' && uri.fsPath === file,
  );
  // Measuring or copying a large lockfile at each pause in typing would stall the editor.
  if (edited && !name && isRuledOut(file, documentStart(edited))) {
    return undefined;
  }
  if (edited && edited.offsetAt(new vscode.Position(edited.lineCount, 0)) <= MAX_IGNORE_FILE_BYTES) {
    return asIgnoreFile(file, edited.getText(), name);
  }
  try {
    return await (name ? readConfigured(name) : readFound(file));
  } catch (error) {
    if (!(error instanceof LensError)) {
      throw error;
    }
    // A deleted file's editor stays open.
    return (await modifiedAt(file)) === undefined ? undefined : { file, error };
  }
}

/** The ignore files that a `trivy.yaml` names. They can have any name, so no search finds them. */
class ConfiguredFiles implements vscode.Disposable {
  names: ReadonlyMap<string, IgnoreFileName> = new Map();
  private watcher: vscode.Disposable | undefined;

  constructor(private readonly onChange: (file: string) => void) {}

  async update(candidates: readonly string[]): Promise<void> {
    // Most workspaces have none, and so need no YAML parser.
    this.names = candidates.some(isTrivyConfig)
      ? await (await import('../../suppressions/trivyConfig')).configuredIgnoreFiles(candidates)
      : new Map();
    if (this.names.size > 0) {
      this.watcher ??= watchFiles('**', ({ fsPath }) => this.names.has(fsPath) && this.onChange(fsPath));
    }
  }

  dispose(): void {
    this.watcher?.dispose();
  }
}

/** Leaves out the XML files that are unlikely to be Dependency-Check's. */
class XmlFilter implements vscode.Disposable {
  private readonly buildFiles = new WorkspaceFiles(() => [globForNames(BUILD_FILE_NAMES)]);
  private readonly namesByBuildFile = new Map<string, string[]>();

  /** @param onChange Called with a build file that has changed. */
  constructor(onChange: (file: string) => void) {
    this.buildFiles.onDidChange((files) => {
      for (const file of files) {
        this.namesByBuildFile.delete(file);
        onChange(file);
      }
    });
  }

  async filter(files: readonly string[]): Promise<readonly string[]> {
    const isUnlikely = (file: string): boolean => /\.xml$/i.test(file) && !hasLikelyName(file);
    if (!files.some(isUnlikely)) {
      return files;
    }
    for (const file of await this.buildFiles.list()) {
      this.namesByBuildFile.set(file, this.namesByBuildFile.get(file) ?? (await xmlNamesIn(file)));
    }
    const named = new Set([...this.namesByBuildFile.values()].flat());
    return files.filter((file) => !isUnlikely(file) || named.has(path.basename(file).toLowerCase()));
  }

  dispose(): void {
    this.buildFiles.dispose();
  }
}
