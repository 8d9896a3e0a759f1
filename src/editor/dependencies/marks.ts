import * as vscode from 'vscode';
import { kindOfFile } from '../../ecosystems/dependencyFiles';
import { plainLabel } from '../../base/escape';
import { describeProblem } from '../../model/problems';
import { formatNumber, truncate } from '../../model/wording';
import { command, type CommandRegistry } from '../commands';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import type { LazyFixes } from '../fixes';
import { isCodeLensEnabled } from '../settings';
import { verdictGlyph } from '../verdictIcons';
import { firstStep, showDependency, stepsForMark, toMarkTarget, upgradeDependency } from './actions';
import { toDiagnostics } from './diagnostics';
import { MAX_MARKED_PACKAGES, type RatedMark } from './groups';
import { markMarkdown } from './hover';
import { placeRange } from './places';
import { MarkStore } from './store';
import { markSummary, openFindings } from './wording';
import { CallMarks } from './calls';

const ON_DISK: vscode.DocumentSelector = { scheme: 'file' };

/** A lens drops a plain space after an icon. */
const GAP = '\u00a0';

/** Diagnostics, lenses, hovers and quick fixes on the lines of vulnerable dependencies. */
export class DependencyMarks
  implements vscode.CodeLensProvider, vscode.HoverProvider, vscode.CodeActionProvider
{
  private readonly lensEmitter = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.lensEmitter.event;

  private readonly diagnostics = vscode.languages.createDiagnosticCollection('cveLens.dependencies');
  private readonly store: MarkStore;
  private readonly calls: CallMarks;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    log: vscode.LogOutputChannel,
    commands: CommandRegistry,
    private readonly findings: WorkspaceFindings,
    private readonly fixes: LazyFixes,
  ) {
    const store = (this.store = new MarkStore(log, findings));
    this.calls = new CallMarks(store);
    this.subscriptions = vscode.Disposable.from(
      store.onDidChange((file) => this.redraw([file])),
      findings.onDidChange(() => this.lensEmitter.fire()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (['codeLens', 'dependencies'].some((key) => event.affectsConfiguration(`cveLens.${key}`))) {
          this.redraw(store.files);
          this.calls.update();
        }
      }),
      vscode.languages.registerCodeLensProvider(ON_DISK, this),
      vscode.languages.registerHoverProvider(ON_DISK, this),
      vscode.languages.registerCodeActionsProvider(ON_DISK, this, {
        providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
      }),
      commands.register('cveLens.showDependency', (target) => showDependency(store, fixes, target)),
      commands.register('cveLens.raiseDependency', (target) => upgradeDependency(store, fixes, target)),
      store,
      this.calls,
      this.diagnostics,
      this.lensEmitter,
    );
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const file = document.uri.fsPath;
    if (!(kindOfFile(file) || this.store.of(file).length > 0) || !isCodeLensEnabled(document)) {
      return [];
    }
    const marks = (await this.store.in(document)).filter(({ findings }) => findings.length > 0);
    const problems = this.findings.current.problems.filter((problem) => problem.file === file);
    const offer = this.findings.current.coverage.resolveOffers?.find(({ project }) =>
      project.files.includes(file),
    );
    const gap = vscode.workspace.isTrusted && offer && problems.find(({ isUnread }) => isUnread);
    const limit = `Only the ${formatNumber(MAX_MARKED_PACKAGES)} worst packages are marked. The Findings view has all.`;
    return [
      ...marks.map((mark) => toCodeLens(file, mark)),
      ...(gap ? [resolveLens(file, offer.tool, gap.line)] : []),
      ...problems.map((problem) =>
        noticeLens(
          describeProblem(problem),
          problem.line,
          problem.code === 'resolved' ? 'check' : 'question',
        ),
      ),
      ...(this.store.exceedsMarkLimit(file) ? [noticeLens(limit)] : []),
    ];
  }

  async provideHover(
    document: vscode.TextDocument,
    position: vscode.Position,
  ): Promise<vscode.Hover | undefined> {
    const call = this.calls
      .at(document, new vscode.Range(position, position))
      .find(({ place }) => placeRange(place).contains(position));
    if (call) {
      const { file, mark } = call.dependency;
      return new vscode.Hover(await this.describe(file, mark), placeRange(call.place));
    }
    const onLine = (await this.store.in(document)).filter((mark) => isOnLine(mark, position.line));
    const mark = onLine.findLast(({ place }) => place.character <= position.character) ?? onLine[0];
    if (!mark) {
      return undefined;
    }
    const { range, firstNonWhitespaceCharacterIndex: indent } = document.lineAt(position.line);
    const extent =
      onLine.length === 1 ? range.with(range.start.translate(0, indent)) : placeRange(mark.place);
    return new vscode.Hover(
      await this.describe(document.uri.fsPath, mark),
      extent.union(new vscode.Range(position, position)),
    );
  }

  async provideCodeActions(document: vscode.TextDocument, range: vscode.Range): Promise<vscode.CodeAction[]> {
    const marks = [
      ...(await this.store.in(document)).filter((mark) => isOnLine(mark, range.start.line, range.end.line)),
      ...this.calls.at(document, range),
    ];
    if (marks.every((mark) => openFindings(mark).length === 0)) {
      return [];
    }
    const fixes = await this.fixes.load();
    const plan = await fixes.plans.current();
    const steps = new Set(marks.flatMap((mark) => stepsForMark(plan, mark)));
    return [...steps].map((step) => fixes.quickFix(step));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async describe(file: string, mark: RatedMark): Promise<vscode.MarkdownString> {
    return markMarkdown(file, mark, await firstStep(this.fixes, mark), this.findings.current.asOf);
  }

  private redraw(files: Iterable<string>): void {
    for (const file of files) {
      this.diagnostics.set(vscode.Uri.file(file), toDiagnostics(this.store.of(file)));
    }
    this.lensEmitter.fire();
  }
}

function isOnLine({ place, versionPlace }: RatedMark, first: number, last = first): boolean {
  return [place, versionPlace].some((each) => each && each.line >= first && each.line <= last);
}

/** @param line From 1. */
function noticeLens(message: string, line = 1, icon = 'question'): vscode.CodeLens {
  const title = `$(${icon})${GAP}${plainLabel(truncate(message, 160))}`;
  return new vscode.CodeLens(new vscode.Range(line - 1, 0, line - 1, 0), {
    title,
    command: 'cveLens.findings.focus',
  });
}

function resolveLens(file: string, tool: string, line = 1): vscode.CodeLens {
  const action = command(`$(play)${GAP}Resolve with ${tool}`, 'cveLens.resolve', { file });
  return new vscode.CodeLens(new vscode.Range(line - 1, 0, line - 1, 0), action);
}

function toCodeLens(file: string, mark: RatedMark): vscode.CodeLens {
  const [worst] = openFindings(mark);
  const title =
    (worst ? verdictGlyph(worst.assessment.verdict) : '$(bell-slash)') + GAP + plainLabel(markSummary(mark));
  return new vscode.CodeLens(
    placeRange(mark.place),
    command(title, 'cveLens.showDependency', toMarkTarget(file, mark)),
  );
}
