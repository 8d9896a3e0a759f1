import * as vscode from 'vscode';
import type { Scoring } from '../../model/models';
import type { IgnoreHistory } from '../../suppressions/history';
import { type IgnoreFile, unreadable } from '../../suppressions/ignoreFiles';
import { type LoadedFile, loadIgnoreFile } from '../../suppressions/load';
import { type Review, Reviewer, type ReviewSource } from '../../suppressions/review';
import type { JobRunner } from '../../platform/threads/workers';
import type { OpenIgnoreText } from './ignoreTexts';
import type { suppressionJobs } from '../../suppressions/jobs';

type Source = ReviewSource & { readonly workers: JobRunner<typeof suppressionJobs> };

const RESTRICTED: IgnoreHistory = { dates: new Map(), otherwise: 'restricted' };

/** Reviews ignore files repeatedly. It parses only what has changed, and typing runs no git. */
export class CachedReviewer {
  private readonly loaded = new Map<string, { from: OpenIgnoreText; result: LoadedFile }>();
  private readonly histories = new Map<string, IgnoreHistory>();
  private reviewer: Reviewer | undefined;

  /** @param undated The files whose history may have changed. */
  async review(
    source: Source,
    texts: readonly OpenIgnoreText[],
    undated: ReadonlySet<string>,
    scoring: Scoring,
  ): Promise<Review> {
    const present = new Set(texts.map(({ file }) => file));
    for (const file of [...this.loaded.keys()].filter((each) => undated.has(each) || !present.has(each))) {
      this.loaded.delete(file);
      this.histories.delete(file);
    }
    const files: LoadedFile[] = [];
    for (const text of texts) {
      const known = this.loaded.get(text.file);
      const result = known?.from === text ? known.result : await this.load(source, text);
      this.loaded.set(text.file, { from: text, result });
      files.push(result);
    }
    this.reviewer = this.reviewer?.source === source ? this.reviewer : new Reviewer(source);
    return this.reviewer.review(files, scoring);
  }

  private async load(source: Source, text: OpenIgnoreText): Promise<LoadedFile> {
    return 'error' in text
      ? { entries: [], problems: [unreadable(text.file, text.error)] }
      : loadIgnoreFile(source.workers, text, () => this.historyOf(source, text));
  }

  private async historyOf({ workers }: Source, { file, format }: IgnoreFile): Promise<IgnoreHistory> {
    if (!vscode.workspace.isTrusted) {
      return RESTRICTED;
    }
    const history = this.histories.get(file) ?? (await workers.run('readIgnoreHistory', { file, format }));
    this.histories.set(file, history);
    return history;
  }
}
