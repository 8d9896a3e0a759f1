import { debounce } from 'es-toolkit';
import * as vscode from 'vscode';
import { oneLine } from '../../base/escape';
import { append } from '../../base/lists';
import { isCounted } from '../../model/findings';
import { toDiagnostics } from './diagnostics';
import type { MarkedFinding, RatedMark } from './groups';
import { type Edit, followEdits, toEdit } from './places';
import type { MarkStore } from './store';

const REDRAW_PAUSE_MS = 100;

/** A dependency's mark, moved to a call. Its findings are those whose advisories name the function. */
export interface CallMark extends RatedMark {
  readonly symbol: string;
  readonly findings: MarkedFinding[];
  readonly dependency: { readonly file: string; readonly mark: RatedMark };
}

/** The calls of the functions that advisories name. They are found in saved files, and follow edits until the next save. */
export class CallMarks implements vscode.Disposable {
  private readonly diagnostics = vscode.languages.createDiagnosticCollection('cveLens.calls');
  private readonly unsaved = new Map<string, Edit[]>();
  private readonly updateSoon = debounce(() => this.update(), REDRAW_PAUSE_MS);
  private readonly subscriptions: vscode.Disposable;
  private marks = new Map<string, CallMark[]>();

  constructor(private readonly store: MarkStore) {
    const forgetEdits = ({ uri }: vscode.TextDocument): boolean => this.unsaved.delete(uri.fsPath);
    this.subscriptions = vscode.Disposable.from(
      this.diagnostics,
      store.onDidChange(() => this.updateSoon()),
      vscode.workspace.onDidChangeTextDocument((event) => this.follow(event)),
      vscode.workspace.onDidSaveTextDocument(forgetEdits),
      vscode.workspace.onDidCloseTextDocument((document) => forgetEdits(document) && this.updateSoon()),
    );
  }

  at({ uri }: vscode.TextDocument, { start, end }: vscode.Range): CallMark[] {
    return (this.marks.get(uri.fsPath) ?? []).filter(
      ({ place }) => place.line >= start.line && place.line <= end.line,
    );
  }

  update(): void {
    // An undo, or a change on disk, also leaves a document the same as its file.
    for (const { uri, isDirty } of vscode.workspace.textDocuments) {
      if (!isDirty && uri.scheme === 'file') {
        this.unsaved.delete(uri.fsPath);
      }
    }
    const before = this.marks;
    this.marks = new Map(
      [...listCalls(this.store)].map(([file, marks]) => [
        file,
        followEdits(marks, this.unsaved.get(file) ?? []),
      ]),
    );
    new Set([...before.keys(), ...this.marks.keys()]).forEach((file) => this.draw(file));
  }

  dispose(): void {
    this.updateSoon.cancel();
    this.subscriptions.dispose();
  }

  private follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const file = document.uri.fsPath;
    const marks = this.marks.get(file);
    if (!marks || document.uri.scheme !== 'file') {
      return;
    }
    const edits = contentChanges.map(toEdit);
    edits.forEach((edit) => append(this.unsaved, file, edit));
    this.marks.set(file, followEdits(marks, edits));
    this.draw(file);
    if (!document.isDirty && this.unsaved.has(file)) {
      this.updateSoon();
    }
  }

  private draw(file: string): void {
    const diagnostics = (this.marks.get(file) ?? []).flatMap((mark) =>
      toDiagnostics([mark]).map((diagnostic) =>
        Object.assign(diagnostic, { message: `Calls ${oneLine(mark.symbol)}. ${diagnostic.message}` }),
      ),
    );
    this.diagnostics.set(vscode.Uri.file(file), diagnostics);
  }
}

/** One mark for each call, by its file. */
function listCalls(store: MarkStore): Map<string, CallMark[]> {
  const byFile = new Map<string, CallMark[]>();
  const byPlace = new Map<string, CallMark>();
  for (const dependency of [...store.files].flatMap((file) =>
    store.of(file).map((mark) => ({ file, mark })),
  )) {
    for (const finding of dependency.mark.findings.filter((each) => each.isOwn && isCounted(each))) {
      const sites = finding.codeUsage?.kind === 'called' ? finding.codeUsage.sites : [];
      for (const { file, line, column, length, symbol } of sites) {
        const key = `${file}:${line}:${column}`;
        let call = byPlace.get(key);
        if (!call) {
          const place = { line: line - 1, character: column, text: ' '.repeat(length) };
          call = {
            ...dependency.mark,
            place,
            versionPlace: undefined,
            symbol: symbol ?? '',
            findings: [],
            dependency,
          };
          byPlace.set(key, call);
          append(byFile, file, call);
        }
        // A manifest and its lockfile both have the dependency.
        if (!call.findings.some(({ id }) => id === finding.id)) {
          call.findings.push(finding);
        }
      }
    }
  }
  return byFile;
}
