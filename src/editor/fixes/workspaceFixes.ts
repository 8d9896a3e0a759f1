import * as vscode from 'vscode';
import { LensError } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import { mergeCommands, type FixPlan, type FixStep, suppressibleIn } from '../../model/fixPlan';
import { describeNotes, describeStep, stepTitle } from '../../model/fixWording';
import { count } from '../../model/wording';
import { plannedChanges } from '../../remediation/changes';
import { ChangeApplier } from '../applyChanges';
import { command, execute } from '../commands';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { prepareEdit } from './edits';
import { FixPlans } from './plans';
import { terminalLine, typeInTerminal } from './terminal';

const PREVIEW = { needsConfirmation: true, label: 'Select the files to change' };
const TYPE = 'Type in Terminal';

/** What the user can do with the steps of the fix plan. */
export class WorkspaceFixes implements vscode.Disposable {
  readonly plans: FixPlans;
  private readonly applier = new ChangeApplier();

  constructor(findings: WorkspaceFindings) {
    this.plans = new FixPlans(findings);
  }

  /** Shows the edits in the refactor preview, and saves those that the user applies. */
  async preview(isChosen: (step: FixStep) => boolean): Promise<void> {
    const plan = await this.plans.current();
    const steps = plan.steps.filter((step) => isChosen(step) && (step.edits.length > 0 || step.command));
    if (steps.length === 0) {
      throw new LensError('not-found', 'The fix plan has nothing to apply.');
    }
    const { edit, changes } = await prepareEdit(plannedChanges(plan, steps), PREVIEW);
    const isApplied = changes.length > 0 && (await vscode.workspace.applyEdit(edit, { isRefactoring: true }));
    const saved = new Set((await this.applier.saveApplied(isApplied ? changes : [])).map(({ file }) => file));
    if (changes.length > 0 && saved.size === 0) {
      // The preview starts with nothing selected, which is easy to miss.
      void vscode.window.showInformationMessage(
        'No file was changed. To change one, select it in the preview before you apply.',
      );
      return;
    }
    this.explain(
      steps.filter(({ edits }) => edits.length === 0 || edits.some(({ file }) => saved.has(file))),
    );
  }

  /** Takes one step at once, as a quick fix does. */
  async take(key: string | undefined): Promise<void> {
    const { plan, step } = await this.find(key);
    if (step.action === 'none') {
      return this.suppress(key);
    }
    if (step.edits.length > 0 && step.file !== null) {
      const { edit } = await prepareEdit(plannedChanges(plan, [step]));
      if (!(await vscode.workspace.applyEdit(edit))) {
        throw new LensError('bad-input', `The version of ${step.name} could not be edited.`);
      }
      const line = (step.line ?? 1) - 1;
      await vscode.window.showTextDocument(vscode.Uri.file(step.file), {
        selection: new vscode.Range(line, 0, line, 0),
      });
    }
    this.explain([step]);
  }

  async quickFix(plan: FixPlan, step: FixStep, { uri }: vscode.TextDocument): Promise<vscode.CodeAction> {
    const title = plainLabel(step.action === 'none' ? `${stepTitle(step)}: suppress...` : describeStep(step));
    const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
    action.isPreferred = step.action === 'upgrade' && step.edits.length > 0 && !step.isMajor;
    // An edit to another file would go unseen, so that file is opened first.
    if (step.edits.length > 0 && step.edits.every(({ file }) => file === uri.fsPath)) {
      action.edit = (await prepareEdit(plannedChanges(plan, [step])).catch(() => undefined))?.edit;
    }
    action.command = action.edit
      ? command(title, 'cveLens.explainFix', step)
      : command(title, 'cveLens.takeFixStep', step.key);
    return action;
  }

  async typeCommand(key: string | undefined): Promise<void> {
    const { step } = await this.find(key);
    await saveEdited([step]);
    typeInTerminal(mergeCommands([step]));
  }

  async suppress(key: string | undefined): Promise<void> {
    const ids = suppressibleIn((await this.find(key)).step).map(({ findingId }) => findingId);
    await execute('cveLens.suppress', ids[0], ids);
  }

  /** Says what is left to do. Returns at once: a quick fix counts as running until its command returns. */
  explain(steps: readonly FixStep[]): void {
    const [first, second] = steps;
    if (!first) {
      return;
    }
    const commands = mergeCommands(steps);
    const isEdited = steps.some(({ edits }) => edits.length > 0);
    const sentences = [
      second ? `The plan has ${count(steps.length, 'step')}.` : `${stepTitle(first)}.`,
      ...(second ? [] : describeNotes(first)),
      commands.length > 0 && `${isEdited ? 'To finish, run' : 'Run'} "${terminalLine(commands)}".`,
    ];
    const choices = commands.length > 0 ? [TYPE, 'Copy Command'] : [];
    void vscode.window
      .showInformationMessage(plainLabel(sentences.filter(Boolean).join(' ')), ...choices)
      .then(async (choice) => {
        await saveEdited(choice ? steps : []);
        if (choice === TYPE) {
          typeInTerminal(commands);
        } else if (choice) {
          await vscode.env.clipboard.writeText(terminalLine(commands));
        }
      });
  }

  dispose(): void {
    vscode.Disposable.from(this.plans, this.applier).dispose();
  }

  private async find(key: string | undefined): Promise<{ plan: FixPlan; step: FixStep }> {
    const plan = await this.plans.current();
    const step = plan.steps.find((each) => each.key === key);
    if (!step) {
      throw new LensError('not-found', 'This step is no longer in the fix plan.');
    }
    return { plan, step };
  }
}

/** A package manager reads the manifests from disk. */
async function saveEdited(steps: readonly FixStep[]): Promise<void> {
  const files = new Set(steps.flatMap(({ file, edits }) => [file, ...edits.map((edit) => edit.file)]));
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && files.has(uri.fsPath),
  );
  await Promise.all(unsaved.map(async (document) => document.save()));
}
