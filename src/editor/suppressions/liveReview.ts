import { isDeepStrictEqual } from 'node:util';
import { debounce } from 'es-toolkit';
import * as vscode from 'vscode';
import { forLog, errorMessage } from '../../base/errors';
import type { ReviewedSuppression } from '../../model/suppressions';
import { Task } from '../../base/task';
import { DAY } from '../../base/time';
import type { IgnoreFileName } from '../../suppressions/ignoreFiles';
import type { CveData } from '../cveData';
import type { ScoringSettings } from '../settings';
import { watchFiles } from '../watchFiles';
import { type OpenIgnoreText, IgnoreTexts } from './ignoreTexts';
import type { CachedReviewer } from './cachedReviewer';
import type { Review } from '../../suppressions/reviewed';

/** A pause in typing. */
const SETTLE_MS = 250;

/** Keeps the review up to date with the files, their history, the feeds and the date. */
export class LiveReview implements vscode.Disposable {
  snapshot: Review = { entries: [], problems: [] };
  /** The ignore files that the snapshot is of. */
  texts: readonly OpenIgnoreText[] = [];

  private readonly source: IgnoreTexts;
  private readonly subscriptions: vscode.Disposable;
  private reviewer: CachedReviewer | undefined;
  private mustRead = true;
  private mustReview = false;
  private undated = new Set<string>();
  /** The files whose entries may have moved since the snapshot. */
  private readonly edited = new Set<string>();
  private readonly reviewing = new Task(
    () => this.review(),
    (error) => this.fail(error),
  );
  private readonly reviewSoon = debounce(() => void this.settled(), SETTLE_MS);
  private midnight: NodeJS.Timeout | undefined;

  constructor(
    private readonly cveData: CveData,
    private readonly settings: ScoringSettings,
    private readonly log: vscode.LogOutputChannel,
    private readonly announce: () => void,
  ) {
    this.source = new IgnoreTexts((file, onDisk) => {
      const isKnown = this.texts.some((text) => text.file === file);
      if (isKnown) {
        (onDisk ? this.undated : this.edited).add(file);
      }
      this.schedule(isKnown && onDisk);
    });
    this.subscriptions = vscode.Disposable.from(
      this.source,
      // A first commit fills `logs` before that new folder is watched.
      watchFiles('**/.git/{HEAD,shallow,logs,logs/HEAD}', () => this.redate()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.redate()),
      cveData.onDidChangeSource(() => this.redate()),
      cveData.onDidRefresh(() => this.redate()),
      settings.onDidChange(() => this.schedule(true)),
      cveData.onDidUpdate((ids) => {
        const isUpdated = ({ id, cves }: ReviewedSuppression): boolean =>
          [id, ...cves].some((each) => ids?.has(each));
        if (!ids || this.snapshot.entries.some(isUpdated)) {
          this.schedule(true);
        }
      }),
    );
  }

  async settled(): Promise<Review> {
    while (this.mustRead || this.reviewing.running) {
      if (this.mustRead) {
        this.mustRead = false;
        this.reviewing.request();
      }
      await this.reviewing.running;
    }
    this.edited.clear();
    return this.snapshot;
  }

  /** Also reads the XML files that are skipped at the start. */
  async reviewAll(): Promise<Review> {
    this.source.includeAllXml();
    this.redate();
    return this.settled();
  }

  /** Every one that can be read, without waiting for its review. */
  async ignoreFiles(): Promise<IgnoreFileName[]> {
    this.source.includeAllXml();
    const texts = await this.source.read();
    return texts.flatMap((text) =>
      'format' in text ? { file: text.file, format: text.format, home: text.home } : [],
    );
  }

  /** Asks git again. A repository above the workspace is not watched. */
  private redate(): void {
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
    this.reviewSoon.cancel();
    this.reviewing.dispose();
    clearTimeout(this.midnight);
    this.subscriptions.dispose();
  }

  private schedule(mustReview: boolean): void {
    this.mustRead = true;
    this.mustReview ||= mustReview;
    this.reviewSoon();
  }

  private async review(): Promise<void> {
    const { mustReview, undated } = this;
    [this.mustReview, this.undated] = [false, new Set()];
    const texts = await this.source.read();
    const isChanged = texts.length !== this.texts.length || texts.some((text, at) => text !== this.texts[at]);
    this.texts = texts;
    if (texts.length === 0) {
      this.reviewer = undefined;
      this.publish({ entries: [], problems: [] }, isChanged);
    } else if (isChanged || mustReview) {
      this.reviewer ??= new (await import('./cachedReviewer')).CachedReviewer();
      const engine = await this.cveData.engine();
      try {
        this.publish(await this.reviewer.review(engine, texts, undated, this.settings.scoring), isChanged);
      } catch (error) {
        if (!engine.signal.aborted) {
          throw error;
        }
        // An engine that was replaced under the review is not a failure: the next one starts over.
        this.redate();
      }
    }
  }

  private fail(error: unknown): void {
    this.log.error(forLog(error));
    const problem = { code: 'review-failed', severity: 'error', cause: errorMessage(error) } as const;
    this.publish({ entries: [], problems: [problem] }, true);
  }

  private publish(snapshot: Review, isChanged: boolean): void {
    const mustAnnounce = isChanged || !isDeepStrictEqual(snapshot, this.snapshot);
    this.snapshot = snapshot;
    // Entries expire at 00:00 UTC.
    clearTimeout(this.midnight);
    if (snapshot.entries.length > 0) {
      this.midnight = setTimeout(() => this.schedule(true), DAY - (Date.now() % DAY));
    }
    if (mustAnnounce) {
      this.announce();
    }
  }
}
