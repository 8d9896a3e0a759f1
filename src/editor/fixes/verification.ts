import { proxy } from 'comlink';
import { isEqual, noop } from 'es-toolkit';
import * as vscode from 'vscode';
import { forLog, LensError } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import { memoizeLast } from '../../base/memoizeLast';
import { Task } from '../../base/task';
import { isCounted, type RatedFinding } from '../../model/findings';
import type { FixStep } from '../../model/fixPlan';
import type { Progress } from '../../model/intel';
import { isFailure } from '../../model/problems';
import { findChangedFile } from '../../remediation/trial/originals';
import type { PlannedTrial, VerifiedPlan, VerifyOptions } from '../../remediation/verify';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { withCancellableProgress } from '../progress';
import { confirmRuns, listTools, reportToolProblems, requireTrust } from '../toolRuns';
import { afterChanges, showPath, watchProjectFiles } from '../workspaceFiles';
import { listUnsaved, requireSaved } from './edits';

/** With a step for every package that has findings, also those below the level. */
export const PLAN_OPTIONS = { level: 'likely', includesLower: true } as const;

const REPEATS =
  'To find the smallest change, the tool runs several times, also to update packages and to list versions. It runs once more if you apply only some of the steps. The log names each command.';

interface Result {
  readonly plan: VerifiedPlan;
  /** "npm and Cargo". */
  readonly tools: string;
  readonly findings: ReadonlySet<string>;
  readonly watchers: vscode.Disposable;
}

/** Tries the fix plan with the projects' own tools, and keeps the result for as long as it holds. */
export class Verification implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;

  private readonly lifetime = new AbortController();
  private readonly checking = new Task(
    () => this.dropIfFilesChanged(),
    (error) => {
      this.log.error(forLog(error));
      this.drop();
    },
  );
  private readonly checkSoon = afterChanges(() => this.checking.request());
  private readonly summarize = memoizeLast(
    (findings: readonly RatedFinding[]) =>
      new Set(findings.filter(isCounted).map(({ id, assessment }) => `${assessment.verdict} ${id}`)),
  );
  private result: Result | undefined;
  private running: Promise<unknown> | undefined;

  constructor(
    private readonly findings: WorkspaceFindings,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Undefined also while one of its files has unsaved changes. */
  get plan(): VerifiedPlan | undefined {
    const plan = this.result?.plan;
    return plan && listUnsaved(plan.originals.hashes.keys()).length === 0 ? plan : undefined;
  }

  /** Runs the trials, once the user has seen the tools' commands. */
  async verify(): Promise<void> {
    const trials = await this.askConsent();
    if (!trials) {
      return;
    }
    const [tools, findings] = [listTools(trials), this.currentFindings()];
    const plan = await this.run(`Verifying with ${tools}`);
    const failures = plan.problems.filter(({ code }) => code === 'trial-failed');
    void reportToolProblems(failures, this.log);
    // A tool that does not work says nothing about the steps, so the plan without it stays.
    if (failures.some(isFailure) && !plan.steps.some(({ verified }) => verified)) {
      return;
    }
    const changed = await findChangedFile(plan.originals);
    if (changed !== undefined || !this.hasFindings(findings)) {
      const subject = changed === undefined ? 'The findings' : showPath(changed);
      throw new LensError('bad-input', `${subject} changed during the trial. Verify again.`);
    }
    this.drop();
    this.result = { plan, tools, findings, watchers: this.watch(plan) };
    this.changeEmitter.fire();
  }

  /** A trial of these verified steps and no others. It leaves out those that do not work in it. */
  async tryTogether(steps: readonly FixStep[]): Promise<VerifiedPlan> {
    const { result } = this;
    if (!result || !steps.every((step) => result.plan.steps.includes(step))) {
      throw new LensError(
        'not-found',
        'The project has changed since the plan was verified. Verify it again.',
      );
    }
    const { plan, tools } = result;
    const keys = steps.map(({ key }) => key);
    if (isEqual(new Set(keys), new Set(plan.included))) {
      return plan;
    }
    const title = `Verifying the chosen ${keys.length > 1 ? 'steps' : 'step'} with ${tools}`;
    const tried = await this.run(title, { plan, keys });
    const failures = tried.problems.filter((each) => each.code === 'trial-failed' && isFailure(each));
    if (failures.length > 0) {
      void reportToolProblems(failures, this.log);
      throw new vscode.CancellationError();
    }
    return tried;
  }

  /** Drops the plan if one of its files has changed, without waiting for the watcher. */
  checkFiles(): void {
    this.checking.request();
  }

  private drop(): void {
    if (this.result) {
      this.result.watchers.dispose();
      this.result = undefined;
      this.changeEmitter.fire();
    }
  }

  /** Resolves when no tool runs, and the scratch copy is gone. */
  async stop(): Promise<void> {
    this.lifetime.abort();
    await this.running?.catch(noop);
  }

  dispose(): void {
    this.lifetime.abort();
    this.checkSoon.cancel();
    this.checking.dispose();
    this.drop();
    this.changeEmitter.dispose();
  }

  private async askConsent(): Promise<PlannedTrial[] | undefined> {
    this.requireReady();
    const list = async (): Promise<PlannedTrial[]> => {
      await this.findings.load();
      const trials = await this.findings.call((pipeline) => pipeline.listTrials(PLAN_OPTIONS));
      requireSaved(trials.flatMap(({ files }) => files));
      return trials;
    };
    const trials = await list();
    if (trials.length === 0) {
      void vscode.window.showInformationMessage(
        'There is nothing to verify: no finding is in a project whose package manager CVE Lens can run.',
      );
      return undefined;
    }
    if (!(await confirmRuns(`Verify the fix plan with ${listTools(trials)}?`, trials, REPEATS))) {
      return undefined;
    }
    // A file may have changed while the dialog was open.
    return isEqual(await list(), trials) ? trials : this.askConsent();
  }

  private requireReady(): void {
    requireTrust('Verifying');
    if (this.running) {
      throw new LensError('bad-input', 'The fix plan is being verified. Wait for that, or cancel it.');
    }
  }

  private run(title: string, retry?: VerifyOptions['retry']): Promise<VerifiedPlan> {
    this.requireReady();
    const run = withCancellableProgress(vscode.ProgressLocation.Notification, title, (call) => {
      const report = ({ message }: Progress): void => {
        this.log.info(message);
        // The options are long, and the log has them.
        call.onProgress({ message: plainLabel(message.replace(/ --.*/, '')) });
      };
      return this.findings.runTools(
        (pipeline, signal) => pipeline.verifyFixes({ ...PLAN_OPTIONS, retry }, proxy(report), signal),
        AbortSignal.any([call.signal, this.lifetime.signal]),
      );
    }).finally(() => (this.running = undefined));
    this.running = run;
    return run;
  }

  private watch({ originals }: VerifiedPlan): vscode.Disposable {
    return vscode.Disposable.from(
      // A new file can matter too, such as a tool's settings or a member of the workspace.
      watchProjectFiles(() => this.checkSoon()),
      // Files outside the workspace are not watched.
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.checkSoon()),
      vscode.workspace.onDidSaveTextDocument(
        ({ uri }) => originals.hashes.has(uri.fsPath) && this.checkFiles(),
      ),
      vscode.workspace.onDidChangeTextDocument(
        ({ document }) => originals.hashes.has(document.uri.fsPath) && this.changeEmitter.fire(),
      ),
      this.findings.onDidChange(() => this.result && !this.hasFindings(this.result.findings) && this.drop()),
    );
  }

  private async dropIfFilesChanged(): Promise<void> {
    const { result } = this;
    if (result && (await findChangedFile(result.plan.originals)) !== undefined && result === this.result) {
      this.drop();
    }
  }

  private currentFindings(): ReadonlySet<string> {
    return this.summarize(this.findings.current.findings);
  }

  private hasFindings(expected: ReadonlySet<string>): boolean {
    const current = this.currentFindings();
    return current.size === expected.size && [...current].every((each) => expected.has(each));
  }
}
