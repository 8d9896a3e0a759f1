import * as vscode from 'vscode';
import { LensError } from '../../core/errors';
import { modifiedAt } from '../../intel/files';
import {
  asIgnoreFile,
  HEAD_BYTES,
  type IgnoreFile,
  isRuledOut,
  MAX_IGNORE_FILE_BYTES,
  mayBeIgnoreFile,
  readFound,
  SEARCHED_NAMES,
} from '../../intel/suppressions/ignoreFiles';
import { globForNames, WorkspaceFiles } from '../workspaceFiles';
import { XmlFilter } from './xmlFilter';

/** An ignore file as it is now, or why it can't be read. The object stays the same until the file changes. */
export type IgnoreText = IgnoreFile | { readonly file: string; readonly error: LensError };

function candidatePath({ uri }: vscode.TextDocument): string[] {
  return uri.scheme === 'file' && mayBeIgnoreFile(uri.fsPath) ? [uri.fsPath] : [];
}

/** The ignore files of the workspace and those that are open, with any unsaved edits. */
export class IgnoreTexts implements vscode.Disposable {
  private readonly files = new WorkspaceFiles(() => [globForNames(SEARCHED_NAMES)], mayBeIgnoreFile);
  /** Undefined for a file that turned out to be something else. */
  private readonly known = new Map<string, Promise<IgnoreText | undefined>>();
  private readonly touched = new Set<string>();
  private readonly subscriptions: vscode.Disposable;
  private readonly xmlFilter: XmlFilter;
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
    this.subscriptions = vscode.Disposable.from(
      this.files,
      this.xmlFilter,
      this.files.onDidChange((files) => touch(files, true)),
      vscode.workspace.onDidOpenTextDocument((document) => touch(candidatePath(document), false)),
      vscode.workspace.onDidCloseTextDocument((document) => touch(candidatePath(document), false)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => touch(candidatePath(document), false)),
    );
  }

  includeAllXml(): void {
    this.includesAllXml = true;
  }

  async read(): Promise<IgnoreText[]> {
    const listed = await this.files.list();
    const wanted = new Set(this.includesAllXml ? listed : await this.xmlFilter.filter(listed));
    // A file that was once open stays known after it is closed.
    const watched = new Set(listed.filter((file) => wanted.has(file) || this.known.has(file)));
    const files = new Set([...watched, ...vscode.workspace.textDocuments.flatMap(candidatePath)]);
    for (const file of [...this.known.keys()].filter((each) => !files.has(each))) {
      this.known.delete(file);
    }
    const texts: (IgnoreText | undefined)[] = [];
    for (const file of files) {
      const before = this.known.get(file);
      // No event tells that a file which is only open has been deleted.
      const mayDiffer = this.touched.delete(file) || !watched.has(file);
      const now = mayDiffer || !before ? readAgain(file, before) : before;
      this.known.set(file, now);
      texts.push(await now);
    }
    return texts.flatMap((text) => text ?? []);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

async function readAgain(
  file: string,
  known: Promise<IgnoreText | undefined> | undefined,
): Promise<IgnoreText | undefined> {
  const [before, now] = await Promise.all([known, readNow(file)]);
  return before && now && 'text' in before && 'text' in now && before.text === now.text ? before : now;
}

function headOf(document: vscode.TextDocument): string {
  let head = '';
  for (let line = 0; line < document.lineCount && head.length < HEAD_BYTES; line++) {
    head += `${document.lineAt(line).text}\n`;
  }
  return head;
}

async function readNow(file: string): Promise<IgnoreText | undefined> {
  const edited = vscode.workspace.textDocuments.find(
    ({ uri, isDirty }) => isDirty && uri.scheme === 'file' && uri.fsPath === file,
  );
  // Measuring or copying a large lockfile at each pause in typing would stall the editor.
  if (edited && isRuledOut(file, headOf(edited))) {
    return undefined;
  }
  if (edited && edited.offsetAt(new vscode.Position(edited.lineCount, 0)) <= MAX_IGNORE_FILE_BYTES) {
    return asIgnoreFile(file, edited.getText());
  }
  try {
    return await readFound(file);
  } catch (error) {
    if (!(error instanceof LensError)) {
      throw error;
    }
    // A deleted file's editor stays open.
    return (await modifiedAt(file)) === undefined ? undefined : { file, error };
  }
}
