import path from 'node:path';
import * as vscode from 'vscode';
import type { SourceProblem } from '../../../model/answer';
import { forLog } from '../../../base/errors';
import { count, joinParts, verdictText } from '../../../model/wording';
import type { Mention, MentionLine } from '../../../cve/mentions/find';
import { Task } from '../../../base/task';
import type { Account } from '../../account/account';
import type { CveData } from '../../cveData';
import type { ScoringSettings } from '../../settings';
import { cveRow } from '../cveRows';
import type { ListedCve } from '../listedCve';
import { Loads } from '../loads';
import type { Content, RowPage, Row } from '../row';
import {
  errorRows,
  isSignedOut,
  loadedRows,
  loadingRow,
  noteRow,
  openFile,
  problemRows,
  signInRow,
} from '../stateRows';
import type { SidebarView } from '../view';
import { showPath } from '../../workspaceFiles';
import { MentionScanner } from './scanner';
import { Verdicts } from './verdicts';

/** The In This Workspace view. */
export class MentionsContent implements Content {
  private readonly verdicts = new Verdicts();
  private readonly ranking = this.task((signal) => this.rank(signal));
  private readonly rating = this.task((signal) => this.rate(signal));
  private readonly scanner: MentionScanner;
  private readonly lines: Loads<MentionLine[]>;
  private readonly subscriptions: vscode.Disposable;
  private shown:
    { cves: ListedCve[]; problems: SourceProblem[]; isSignedOut: boolean; isScanning: boolean } | undefined;

  constructor(
    private readonly view: SidebarView,
    private readonly account: Account,
    private readonly cveData: CveData,
    private readonly settings: ScoringSettings,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.lines = new Loads(log, () => view.redraw());
    this.scanner = new MentionScanner(
      cveData,
      log,
      () => view.tree.visible,
      () => {
        this.lines.expire(() => true);
        this.ranking.request();
        this.rating.restart();
      },
    );
    const rateAgain = (): void => {
      this.verdicts.expire();
      this.rating.restart();
    };
    this.subscriptions = vscode.Disposable.from(
      this.ranking,
      this.rating,
      this.scanner,
      this.lines,
      cveData.onWillChangeSource(() => {
        this.rating.cancel();
        this.ranking.cancel();
        this.verdicts.clear();
        this.shown = undefined;
      }),
      cveData.onDidChangeSource(() => {
        this.ranking.request();
        rateAgain();
      }),
      cveData.onDidRefresh(rateAgain),
      settings.onDidChange(rateAgain),
      cveData.onDidUpdate((ids) => {
        if (!ids || [...ids].some((id) => this.scanner.index.byId.has(id))) {
          this.verdicts.expire(ids);
          this.rating.request();
        }
      }),
      view.tree.onDidChangeVisibility(() => {
        this.scanner.catchUp();
        this.rating.restart();
      }),
    );
    this.scanner.catchUp();
  }

  rows(page: RowPage): Row[] {
    const { shown, scanner } = this;
    if (scanner.error) {
      return errorRows(scanner.error, () => scanner.scanAll());
    }
    if (!shown || (shown.isScanning && shown.cves.length === 0)) {
      return [loadingRow('Scanning files…')];
    }
    const problems = problemRows([...shown.problems, ...scanner.index.problems]);
    if (shown.cves.length === 0) {
      return problems.length > 0
        ? [...problems, noteRow('No id was found in the files that were read.')]
        : [];
    }
    return [
      ...(shown.isSignedOut ? [signInRow('these verdicts are from the public feeds')] : []),
      ...problems,
      ...page.of(shown.cves, (cve) => this.idRow(cve, page)),
    ];
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private task(work: (signal: AbortSignal) => Promise<void>): Task {
    return new Task(
      work,
      (error) => this.log.error(forLog(error)),
      () => this.showProgress(),
    );
  }

  private showProgress(): void {
    const { view, scanner, rating } = this;
    const isScanning = scanner.isScanningAll && !scanner.error;
    view.setBusy(view.tree.visible && (isScanning || rating.running !== undefined));
  }

  private async rate(signal: AbortSignal): Promise<void> {
    const ids = [...this.scanner.index.byId.keys()];
    if (this.view.tree.visible && ids.length > 0) {
      const steps = this.verdicts.refine(await this.cveData.engine(), ids, this.settings.scoring, signal);
      while (!(await steps.next()).done) {
        this.ranking.request();
      }
    }
  }

  private async rank(signal: AbortSignal): Promise<void> {
    const { index, isScanningAll: isScanning } = this.scanner;
    const ranked = await this.verdicts.rank([...index.byId.keys()]);
    const signedOut = await isSignedOut(this.account);
    signal.throwIfAborted();
    this.shown = { ...ranked, isScanning, isSignedOut: signedOut };
    this.view.describe(ranked.cves.length > 0 && count(ranked.cves.length, 'id'));
    this.view.redraw();
    // Otherwise a window that is still starting would say that no file mentions an id.
    void vscode.commands.executeCommand('setContext', 'cveLens.hasScanned', !isScanning);
  }

  private idRow(cve: ListedCve, list: RowPage): Row {
    const { id, assessment } = cve;
    const files = this.scanner.index.byId.get(id) ?? new Map<string, Mention>();
    return {
      ...cveRow(cve, list, this.cveData, this.settings),
      description: joinParts(
        verdictText(assessment),
        assessment.score && list.formatScore(assessment.score),
        count(files.size, 'file'),
      ),
      children: (page) =>
        page.of(
          [...files].sort(([a], [b]) => (a < b ? -1 : 1)),
          ([file, mention]) => this.fileRow(file, mention),
        ),
    };
  }

  private fileRow(file: string, mention: Mention): Row {
    const { first, lines } = mention;
    const relative = showPath(file);
    const folder = path.posix.dirname(relative);
    return {
      key: file,
      label: path.basename(file),
      description: joinParts(
        lines > 1 ? count(lines, 'line') : `line ${first.line}`,
        folder !== '.' && folder,
      ),
      icon: vscode.ThemeIcon.File,
      resourceUri: vscode.Uri.file(file),
      tooltip: () => relative,
      command: openFile(file, first.line, first.column, first.length),
      children: lines > 1 ? (page) => this.lineRows(file, mention, page) : undefined,
    };
  }

  private lineRows(file: string, { id, lines: total }: Mention, page: RowPage): Row[] {
    const input = { file, id, limit: page.size };
    const key = JSON.stringify(input);
    const toRow = ({ line, column, length, spelling, preview }: MentionLine): Row => ({
      key: String(line),
      label: `${line}: ${preview}`,
      highlight: spelling,
      command: openFile(file, line, column, length),
    });
    return loadedRows(
      this.lines.get(key, async () => (await this.cveData.engine()).workers.run('mentionLines', input)),
      () => this.lines.expire((each) => each === key),
      (lines) => page.of(lines, toRow, total),
    );
  }
}
