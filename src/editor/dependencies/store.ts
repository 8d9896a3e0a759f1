import { debounce } from 'es-toolkit';
import * as vscode from 'vscode';
import { kindOfFile } from '../../ecosystems/dependencyFiles';
import { errorMessage } from '../../base/errors';
import type { RatedFinding } from '../../model/findings';
import { Task } from '../../base/task';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { isOsvEnabled } from '../settings';
import { groupByPackage, type RatedMark, rateMarks } from './groups';
import { type Edit, toEdit, followEdits, isSmall } from './places';

const TYPING_PAUSE_MS = 400;

/** The marks of each manifest and lockfile. The pipeline's thread places them, and between its answers they follow edits. */
export class MarkStore implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<string>();
  /** Gives the file whose marks have changed. */
  readonly onDidChange = this.changeEmitter.event;

  private readonly marks = new Map<string, readonly RatedMark[]>();
  /** What has been typed into each open file since it was the same as on disk. */
  private readonly unsaved = new Map<string, Edit[]>();
  private readonly edited = new Set<vscode.TextDocument>();
  private readonly subscriptions: vscode.Disposable;
  private placed: readonly RatedFinding[] = [];
  private overLimit: ReadonlySet<string> = new Set();
  private outdated: Set<string> | 'all' = 'all';
  private readonly afterTypingPause = debounce(() => this.afterTyping(), TYPING_PAUSE_MS);
  private readonly placing = new Task(
    () => this.place(),
    (error) => this.log.error(`The dependencies could not be marked: ${errorMessage(error)}`),
  );

  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly findings: WorkspaceFindings,
  ) {
    const readAgain = (document: vscode.TextDocument): void => {
      const file = this.fileOf(document);
      if (file) {
        this.unsaved.delete(file);
        this.update(file);
      }
    };
    this.subscriptions = vscode.Disposable.from(
      this.changeEmitter,
      findings.onDidChange(() => findings.current.findings !== this.placed && this.update()),
      vscode.workspace.onDidChangeTextDocument((event) => this.follow(event)),
      vscode.workspace.onDidOpenTextDocument(readAgain),
      vscode.workspace.onDidSaveTextDocument(readAgain),
      vscode.workspace.onDidCloseTextDocument(readAgain),
    );
    this.update();
  }

  get files(): Iterable<string> {
    return this.marks.keys();
  }

  of(file: string): readonly RatedMark[] {
    return this.marks.get(file) ?? [];
  }

  /** Whether the file has more vulnerable packages than are marked. */
  exceedsMarkLimit(file: string): boolean {
    return this.overLimit.has(file);
  }

  /** What is known now, or else what that thread is about to say. */
  async in(document: vscode.TextDocument): Promise<readonly RatedMark[]> {
    const file = this.fileOf(document);
    if (file && !this.marks.has(file)) {
      await this.placing.running;
    }
    return file ? this.of(file) : [];
  }

  dispose(): void {
    this.afterTypingPause.cancel();
    this.placing.dispose();
    this.subscriptions.dispose();
  }

  /** A file of another name has marks if a requirements file includes it. */
  private fileOf({ uri: { scheme, fsPath } }: vscode.TextDocument): string | undefined {
    return scheme === 'file' && (kindOfFile(fsPath) || this.marks.has(fsPath)) ? fsPath : undefined;
  }

  private follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const file = this.fileOf(document);
    if (!file) {
      return;
    }
    const edits = contentChanges.map(toEdit);
    const unsaved = this.unsaved.get(file) ?? [];
    edits.forEach((edit) => unsaved.push(edit));
    this.unsaved.set(file, unsaved);
    this.marks.set(file, followEdits(this.of(file), edits));
    this.edited.add(document);
    this.afterTypingPause();
  }

  private afterTyping(): void {
    for (const document of this.edited) {
      const file = document.uri.fsPath;
      if (!document.isDirty) {
        this.unsaved.delete(file);
      }
      this.changeEmitter.fire(file);
      if (!document.isDirty) {
        // It was loaded from disk again, and its old text may have placed the marks of its partners too.
        this.update();
      } else if (isSmall(document)) {
        this.update(file);
      }
    }
    this.edited.clear();
  }

  /** One job runs at a time. What changes meanwhile is gathered for the next. */
  private update(file?: string): void {
    this.outdated = file === undefined || this.outdated === 'all' ? 'all' : this.outdated.add(file);
    this.placing.request();
  }

  private async place(): Promise<void> {
    const { outdated } = this;
    this.outdated = new Set();
    this.placed = this.findings.current.findings;
    const { groups, overLimit } = await groupByPackage(this.placed);
    this.overLimit = overLimit;
    const withUnchecked = isOsvEnabled();
    if (groups.length === 0 && !withUnchecked) {
      [...this.marks.keys()].forEach((file) => this.show(file, []));
      return;
    }
    const open = vscode.workspace.textDocuments.filter((document) => this.fileOf(document));
    const texts = new Map(open.filter(isSmall).map((document) => [document.uri.fsPath, document.getText()]));
    const editsRead = new Map([...texts.keys()].map((file) => [file, new Set(this.unsaved.get(file))]));
    const packages = groups.map(({ vulnerable }) => vulnerable);
    const everyFile = [...open.map(({ uri }) => uri.fsPath), ...packages.map(({ file }) => file)];
    const withPartners = outdated === 'all';
    const files = [...new Set(withPartners ? everyFile : outdated)];
    const request = { files, withPartners, withUnchecked, texts, packages };
    const results = await this.findings.call((pipeline) => pipeline.placeMarks(request));

    const gone = new Set(withPartners ? this.marks.keys() : []);
    for (const { file, marks } of results) {
      gone.delete(file);
      // Half-typed text doesn't parse. The marks that followed the edits stay until it does.
      if (marks || !this.unsaved.has(file)) {
        const rated = await rateMarks(marks ?? [], groups);
        const edits = this.unsaved.get(file)?.filter((edit) => !editsRead.get(file)?.has(edit));
        this.show(file, followEdits(rated, edits ?? []));
      }
    }
    gone.forEach((file) => this.show(file, []));
  }

  private show(file: string, marks: readonly RatedMark[]): void {
    if (marks.length + this.of(file).length > 0) {
      this.marks.set(file, marks);
      this.changeEmitter.fire(file);
    }
  }
}
