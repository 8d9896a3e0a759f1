import * as vscode from 'vscode';
import { kindOfFile } from '../../ecosystems/dependencyFiles';
import { toError } from '../../base/errors';
import type { FixPlan } from '../../model/fixPlan';
import { settled, Task } from '../../base/task';
import { isSmall } from '../dependencies/places';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { PLAN_OPTIONS, type Verification } from './verification';

/** The plan for the workspace's findings and its open manifests. It is made only when someone asks. */
export class FixPlans implements vscode.Disposable {
  private readonly expiryEmitter = new vscode.EventEmitter<void>();
  readonly onDidExpire = this.expiryEmitter.event;

  private readonly subscriptions: vscode.Disposable;
  private readonly planning = new Task(
    () => this.plan(),
    (error) => {
      this.latest = toError(error);
      this.isExpired = true;
    },
  );
  private latest: FixPlan | Error = new vscode.CancellationError();
  private isExpired = true;

  constructor(
    private readonly findings: WorkspaceFindings,
    private readonly verification: Verification,
  ) {
    const expire = (): void => {
      this.isExpired = true;
      this.expiryEmitter.fire();
    };
    this.subscriptions = vscode.Disposable.from(
      this.expiryEmitter,
      findings.onDidChange(expire),
      verification.onDidChange(expire),
      vscode.workspace.onDidChangeTextDocument(
        ({ document, contentChanges }) =>
          contentChanges.length > 0 && this.declaresVersions(document) && expire(),
      ),
      vscode.workspace.onDidCloseTextDocument((document) => this.declaresVersions(document) && expire()),
    );
  }

  /** The verified plan, while there is one. */
  async current(): Promise<FixPlan> {
    const verified = this.verification.plan;
    if (verified) {
      return verified;
    }
    if (this.isExpired) {
      this.planning.request();
    }
    await settled([this.planning]);
    if (this.latest instanceof Error) {
      throw this.latest;
    }
    return this.latest;
  }

  dispose(): void {
    this.planning.dispose();
    this.subscriptions.dispose();
  }

  private async plan(): Promise<void> {
    this.isExpired = false;
    const unsaved = vscode.workspace.textDocuments.filter(
      (document) => document.isDirty && this.declaresVersions(document) && isSmall(document),
    );
    const texts = new Map(unsaved.map((document) => [document.uri.fsPath, document.getText()]));
    this.latest = await this.findings.call((pipeline) => pipeline.planFixes({ ...PLAN_OPTIONS, texts }));
  }

  private declaresVersions({ uri: { scheme, fsPath } }: vscode.TextDocument): boolean {
    const isEdited = !(this.latest instanceof Error) && this.latest.texts.has(fsPath);
    return (
      scheme === 'file' &&
      (isEdited || kindOfFile(fsPath)?.role === 'manifest' || fsPath.endsWith('.properties'))
    );
  }
}
