import * as vscode from 'vscode';
import type { Review } from '../../suppressions/reviewed';
import type { CveData } from '../cveData';
import type { ScoringSettings } from '../settings';
import type { LiveReview } from './liveReview';

/** The reviewed entries of the workspace's ignore files. The code that reviews them loads on first use. */
export class WorkspaceSuppressions implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;

  private starting: Promise<LiveReview> | undefined;
  private started: LiveReview | undefined;

  constructor(
    private readonly cveData: CveData,
    private readonly settings: ScoringSettings,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** What is known now. Reading it starts nothing. */
  get current(): Review {
    return this.started?.snapshot ?? { entries: [], problems: [] };
  }

  /** Reviews the workspace if that has not been done, and resolves when the review has settled. */
  async load(): Promise<Review> {
    return (await this.live()).settled();
  }

  live(): Promise<LiveReview> {
    return (this.starting ??= import('./liveReview').then(
      ({ LiveReview }) =>
        (this.started = new LiveReview(this.cveData, this.settings, this.log, () =>
          this.changeEmitter.fire(),
        )),
    ));
  }

  dispose(): void {
    void this.starting?.then((live) => live.dispose());
    this.changeEmitter.dispose();
  }
}
