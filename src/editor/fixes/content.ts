import { debounce, partition } from 'es-toolkit';
import * as vscode from 'vscode';
import { hasCheckedAnything } from '../../model/coverage';
import { toError } from '../../base/errors';
import { canTake, stepFindings, type FixPlan, type FixStep } from '../../model/fixPlan';
import { planSentences } from '../../model/fixWording';
import { canonicalId } from '../../model/ids';
import { isFailure } from '../../model/problems';
import { Task } from '../../base/task';
import { isAtLeast } from '../../model/verdict';
import { count } from '../../model/wording';
import { command } from '../commands';
import type { CveData } from '../cveData';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { coverageRow, needsOwnRow } from '../sidebar/coverageRow';
import type { Content, RowPage, Row } from '../sidebar/row';
import { actionRow, errorRows, loadingRow, noteRow, problemRows } from '../sidebar/stateRows';
import type { SidebarView } from '../sidebar/view';
import type { FixPlans } from './plans';
import { fixStepRow, planActionRows } from './rows';

const PAUSE_MS = 400;

/** The Fix Plan view. It plans only while it is visible. */
export class FixPlanContent implements Content {
  private readonly subscriptions: vscode.Disposable;
  private readonly loading = new Task(
    async () => (this.plan = await this.plans.current()),
    (error) => (this.plan = toError(error)),
    () => this.redraw(),
  );
  private readonly loadSoon = debounce(() => this.view.tree.visible && this.load(), PAUSE_MS);
  private plan: FixPlan | Error | undefined;
  /** The vulnerability whose steps alone are shown. */
  private focus: string | undefined;

  constructor(
    private readonly view: SidebarView,
    cveData: CveData,
    private readonly findings: WorkspaceFindings,
    private readonly plans: FixPlans,
  ) {
    this.subscriptions = vscode.Disposable.from(
      // A hidden view is not planned again, and would come back with the steps for the service's findings.
      cveData.onWillChangeSource(() => {
        this.loading.cancel();
        [this.plan, this.focus] = [undefined, undefined];
        view.setMessage(undefined);
      }),
      plans.onDidExpire(() => this.loadSoon()),
      view.tree.onDidChangeVisibility(() => this.loadSoon()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.redraw()),
    );
    this.load();
  }

  focusOn(id: string | undefined): void {
    this.focus = id?.trim() ? canonicalId(id.trim()) : undefined;
    this.redraw();
  }

  /** Whether the step is at the top of the view, and so is one that Apply All takes. */
  isListed(step: FixStep, { level }: FixPlan): boolean {
    const { focus } = this;
    if (focus === undefined) {
      return isAtLeast(step.verdict, level);
    }
    return [...step.clears, ...step.remaining].some(({ id, aliases }) => [id, ...aliases].includes(focus));
  }

  rows(page: RowPage): Row[] {
    const { plan, focus } = this;
    if (plan === undefined || plan instanceof Error) {
      return plan ? errorRows(plan, () => this.load()) : [loadingRow('Planning…')];
    }
    const { coverage, problems, loading } = this.findings.current;
    if (!hasCheckedAnything(coverage) && plan.steps.length === 0) {
      return loading ? [loadingRow('Checking…')] : [];
    }
    const listed = page.of(
      plan.steps.filter((step) => this.isListed(step, plan)),
      (step) => fixStepRow(step, focus !== undefined),
    );
    const showAll = actionRow('clear-all', command('Show the Whole Plan', 'cveLens.showFixPlan'));
    const notes = planSentences(plan).slice(1);
    return [
      ...listed,
      ...planActionRows(plan),
      ...(focus ? [showAll] : [...this.lowerRows(plan), ...notes.map((note) => noteRow(note))]),
      ...problemRows([...problems.filter(isFailure).filter(needsOwnRow), ...plan.problems]),
      coverageRow(coverage, problems),
    ];
  }

  dispose(): void {
    this.loadSoon.cancel();
    this.loading.dispose();
    this.subscriptions.dispose();
  }

  private lowerRows(plan: FixPlan): Row[] {
    const [removals, lower] = partition(
      plan.steps.filter((step) => !this.isListed(step, plan)),
      ({ action }) => action === 'remove-override',
    );
    const row: Row = {
      key: 'lower',
      label: 'Lower priority',
      description: `${count(lower.length, 'step')} for ${count(lower.flatMap(stepFindings).length, 'finding')}`,
      children: (page) => page.of(lower, (step) => fixStepRow(step, false)),
    };
    return [...(lower.length > 0 ? [row] : []), ...removals.map((step) => fixStepRow(step, false))];
  }

  private load(): void {
    this.view.setBusy(true);
    this.loading.request();
  }

  private redraw(): void {
    this.view.setBusy(this.loading.running !== undefined);
    this.view.setMessage(this.message());
    this.view.describe(this.describeProof());
    this.view.redraw();
  }

  private describeProof(): string | undefined {
    const steps = this.plan instanceof Error ? [] : (this.plan?.steps.filter(canTake) ?? []);
    const verified = steps.filter((step) => step.verified).length;
    if (verified === 0) {
      return steps.length > 0 ? 'not verified' : undefined;
    }
    return verified < steps.length ? 'partly verified' : 'verified';
  }

  /** It wraps, so in a narrow view more than one sentence would leave no room for the steps. */
  private message(): string | undefined {
    const { plan, focus } = this;
    const { coverage, loading } = this.findings.current;
    if (plan === undefined || plan instanceof Error || !hasCheckedAnything(coverage)) {
      return undefined;
    }
    if (focus === undefined) {
      return loading ? 'Waiting for verdicts…' : planSentences(plan)[0];
    }
    return plan.steps.some((step) => this.isListed(step, plan))
      ? `The steps for ${focus}.`
      : `No step: ${focus} is not among the open findings.`;
  }
}
