import * as vscode from 'vscode';
import { forLog, messageOf } from '../../core/errors';
import type { ReviewedSuppression } from '../../core/suppressions';
import { DAY } from '../../core/time';
import type { Engine } from '../../intel/engine';
import type { Coverage } from '../../intel/suppressions/coverage';
import type { IgnoreFile } from '../../intel/suppressions/ignoreFiles';
import type { Session } from '../session';
import { type IgnoreText, IgnoreTexts } from './ignoreTexts';
import type { Judge } from './judge';
import type { SuppressionsSnapshot } from './workspaceSuppressions';

/** A pause in typing. */
const SETTLE_MS = 250;

/** Keeps the review up to date with the files, their history, the feeds and the date. */
export class LiveReview implements vscode.Disposable {
  snapshot: SuppressionsSnapshot = { entries: [], problems: [] };
  coverage: Coverage | undefined;
  /** The ignore files that the snapshot is of. */
  texts: readonly IgnoreText[] = [];

  private readonly source: IgnoreTexts;
  private readonly subscriptions: vscode.Disposable;
  private judge: Judge | undefined;
  private running: Promise<SuppressionsSnapshot> | undefined;
  private mustRead = true;
  private mustJudge = false;
  private undated = new Set<string>();
  /** The files whose entries may have moved since the snapshot. */
  private readonly edited = new Set<string>();
  private isDisposed = false;
  private timer: NodeJS.Timeout | undefined;
  private midnight: NodeJS.Timeout | undefined;

  constructor(
    private readonly session: Session,
    private readonly announce: () => void,
  ) {
    this.source = new IgnoreTexts((file, onDisk) => {
      const isKnown = this.texts.some((text) => text.file === file);
      if (isKnown) {
        (onDisk ? this.undated : this.edited).add(file);
      }
      this.schedule(isKnown && onDisk);
    });
    // A first commit fills `logs` before that new folder is watched.
    const commits = vscode.workspace.createFileSystemWatcher('**/.git/{HEAD,shallow,logs,logs/HEAD}');
    this.subscriptions = vscode.Disposable.from(
      this.source,
      commits,
      ...[commits.onDidCreate, commits.onDidChange, commits.onDidDelete].map((event) =>
        event(() => this.redate()),
      ),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.redate()),
      session.onDidChangeAccount(() => this.redate()),
      session.onDidRefresh(() => this.redate()),
      session.onDidChangeScoring(() => this.schedule(true)),
      session.onDidUpdate((ids) => {
        const isUpdated = ({ id, cves }: ReviewedSuppression): boolean =>
          [id, ...cves].some((each) => ids?.has(each));
        if (!ids || this.snapshot.entries.some(isUpdated)) {
          this.schedule(true);
        }
      }),
    );
  }

  settled(): Promise<SuppressionsSnapshot> {
    return (this.running ??= this.run().finally(() => (this.running = undefined)));
  }

  /** Those that can be read, without waiting for their review. */
  async ignoreFiles(): Promise<IgnoreFile[]> {
    return (await this.source.read()).filter((text) => 'text' in text);
  }

  /** Asks git again. A repository above the workspace is not watched. */
  redate(): void {
    this.texts.forEach(({ file }) => this.undated.add(file));
    this.schedule(true);
  }

  /** The entries that a range touches. Waits only if the document was edited since its review. */
  async entriesAt(
    { uri }: vscode.TextDocument,
    { start, end }: vscode.Range,
  ): Promise<ReviewedSuppression[]> {
    const { entries } = this.edited.has(uri.fsPath) ? await this.settled() : this.snapshot;
    return entries.filter(
      ({ file, line }) => file === uri.fsPath && start.line < line && line <= end.line + 1,
    );
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.timer);
    clearTimeout(this.midnight);
    this.subscriptions.dispose();
  }

  private schedule(mustJudge: boolean): void {
    this.mustRead = true;
    this.mustJudge ||= mustJudge;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.settled(), SETTLE_MS);
  }

  private async run(): Promise<SuppressionsSnapshot> {
    while (this.mustRead && !this.isDisposed) {
      const { mustJudge, undated } = this;
      [this.mustRead, this.mustJudge, this.undated] = [false, false, new Set()];
      let engine: Engine | undefined;
      try {
        const texts = await this.source.read();
        const isChanged =
          texts.length !== this.texts.length || texts.some((text, at) => text !== this.texts[at]);
        this.texts = texts;
        if (texts.length === 0) {
          this.judge = undefined;
          this.publish({ entries: [], problems: [] }, undefined, isChanged);
        } else if (isChanged || mustJudge) {
          this.judge ??= new (await import('./judge')).Judge();
          const { judge } = this;
          engine = await this.session.engine();
          const { coverage, ...snapshot } = await judge.review(engine, texts, undated, this.session.scoring);
          this.publish(snapshot, coverage, isChanged);
        }
      } catch (error) {
        this.fail(error, engine);
      }
    }
    this.edited.clear();
    return this.snapshot;
  }

  private fail(error: unknown, engine: Engine | undefined): void {
    // An engine that was replaced under the review is no failure: the next one starts over.
    if (engine?.signal.aborted) {
      this.redate();
      return;
    }
    this.session.log.error(forLog(error));
    const message = `The ignore files could not be reviewed: ${messageOf(error)}`;
    this.publish(
      { entries: [], problems: [{ message, code: 'untyped', severity: 'error' }] },
      undefined,
      true,
    );
  }

  private publish(snapshot: SuppressionsSnapshot, coverage: Coverage | undefined, isChanged: boolean): void {
    const words = ({ entries, problems }: SuppressionsSnapshot): string[] => [
      ...entries.map(({ line, message }) => `${line} ${message}`),
      JSON.stringify(problems),
    ];
    const isNews = isChanged || String(words(snapshot)) !== String(words(this.snapshot));
    [this.snapshot, this.coverage] = [snapshot, coverage];
    // Entries expire at 00:00 UTC.
    clearTimeout(this.midnight);
    this.midnight = coverage && setTimeout(() => this.schedule(true), DAY - (Date.now() % DAY));
    if (isNews) {
      this.announce();
    }
  }
}
