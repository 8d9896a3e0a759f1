import { partition } from 'es-toolkit';
import * as vscode from 'vscode';
import { LensError } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import { canTake, mergeCommands, type FixPlan, type FixStep, suppressibleIn } from '../../model/fixPlan';
import { describeNotes, describeStep, markVerified, stepTitle } from '../../model/fixWording';
import { count } from '../../model/wording';
import { plannedChanges } from '../../remediation/changes';
import { type Originals, requireUnchanged } from '../../remediation/trial/originals';
import { ChangeApplier } from '../applyChanges';
import { command, execute } from '../commands';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { showPath } from '../workspaceFiles';
import { editDocuments, listUnsaved, requireSaved } from './edits';
import { FixPlans } from './plans';
import { pickSteps, type Proposal, reviewChanges } from './review';
import { terminalLine, typeInTerminal } from './terminal';
import { Verification } from './verification';

const TYPE = 'Type in Terminal';

interface TriedProposal extends Proposal {
  /** Set if a trial made some of the changes. */
  readonly originals?: Originals;
}

/** What the user can do with the steps of the fix plan. */
export class WorkspaceFixes implements vscode.Disposable {
  readonly verification: Verification;
  readonly plans: FixPlans;
  private readonly applier = new ChangeApplier();

  constructor(findings: WorkspaceFindings, log: vscode.LogOutputChannel) {
    this.verification = new Verification(findings, log);
    this.plans = new FixPlans(findings, this.verification);
  }

  /** Lists the steps to tick, shows the changes of those that are kept, and writes them. */
  async applyPlan(isListed: (step: FixStep, plan: FixPlan) => boolean): Promise<void> {
    const plan = await this.plans.current();
    const [listed, others] = partition(plan.steps.filter(canTake), (step) => isListed(step, plan));
    const offered = listed.length > 0 ? listed : others;
    if (offered.length === 0) {
      throw new LensError('not-found', 'The fix plan has nothing to apply.');
    }
    // As on the command line, a verified plan takes a guess, a major upgrade or a removal only on request.
    const included = this.verification.plan?.included;
    let ticked = offered.some(({ verified }) => verified)
      ? offered.filter(({ key }) => included?.includes(key))
      : offered;
    for (;;) {
      const steps = await pickSteps(listed, others, ticked);
      if (!steps || (await this.review(plan, steps, true)) !== 'back') {
        return;
      }
      ticked = steps;
    }
  }

  async applyStep(key: string | undefined): Promise<void> {
    const { plan, step } = await this.find(key);
    await this.review(plan, [step], false);
  }

  /** Takes one step at once, as a quick fix does. */
  async take(key: string | undefined): Promise<void> {
    const { plan, step } = await this.find(key);
    if (step.action === 'none') {
      return this.suppress(key);
    }
    const proposal = await this.propose(plan, [step]);
    if (listUnsaved(proposal.changes.map(({ file }) => file)).length > 0 && !step.verified) {
      // Writing the file would save or lose what the user has typed.
      await editDocuments(proposal.changes);
      void this.explain({ ...proposal, changes: [] });
    } else {
      await this.write(proposal);
    }
    if (step.edits.length > 0 && step.file !== null) {
      const line = (step.line ?? 1) - 1;
      await vscode.window.showTextDocument(vscode.Uri.file(step.file), {
        selection: new vscode.Range(line, 0, line, 0),
      });
    }
  }

  /** It has a command and no edit, so that the files are written whole, and all or none. */
  quickFix(step: FixStep): vscode.CodeAction {
    const { key, action, edits, verified, isMajor } = step;
    const title = plainLabel(
      action === 'none' ? `${stepTitle(step)}: suppress...` : markVerified(describeStep(step), step),
    );
    const fix = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
    fix.isPreferred = !isMajor && (verified === true || (action === 'upgrade' && edits.length > 0));
    fix.command = command(title, 'cveLens.takeFixStep', key);
    return fix;
  }

  async typeCommand(key: string | undefined): Promise<void> {
    const { step } = await this.find(key);
    requireSaved(listManifests([step]));
    typeInTerminal(mergeCommands([step]));
  }

  async suppress(key: string | undefined): Promise<void> {
    const ids = suppressibleIn((await this.find(key)).step).map(({ findingId }) => findingId);
    await execute('cveLens.suppress', ids[0], ids);
  }

  dispose(): void {
    vscode.Disposable.from(this.plans, this.verification, this.applier).dispose();
  }

  private async review(
    plan: FixPlan,
    steps: readonly FixStep[],
    canGoBack: boolean,
  ): Promise<'back' | undefined> {
    const proposal = await this.propose(plan, steps);
    requireSaved(proposal.changes.map(({ file }) => file));
    const choice = proposal.changes.length > 0 ? await reviewChanges(proposal, canGoBack) : 'apply';
    if (choice !== 'apply') {
      return choice;
    }
    await this.write(proposal);
    return undefined;
  }

  /** The files for verified steps come from a trial of just those steps. */
  private async propose(plan: FixPlan, steps: readonly FixStep[]): Promise<TriedProposal> {
    const [verified, guessed] = partition(steps, (step) => step.verified === true);
    const edited = plannedChanges(plan, guessed);
    if (verified.length === 0) {
      return { steps, changes: edited, leftOut: [] };
    }
    const { steps: all, included, changes, originals } = await this.verification.tryTogether(verified);
    if (included.length === 0) {
      const subject = verified.length > 1 ? 'These steps do' : 'This step does';
      throw new LensError(
        'bad-input',
        `${subject} not work without the other steps of the plan. Use Apply Fix Plan. No file was changed.`,
      );
    }
    const shared = edited.find(({ file }) => originals.hashes.has(file));
    if (shared) {
      throw new LensError(
        'bad-input',
        `A step that is not verified edits ${showPath(shared.file)}, which the trial depends on. Apply the verified steps first.`,
      );
    }
    return {
      steps: [...all.filter(({ key }) => included.includes(key)), ...guessed],
      changes: [...changes, ...edited],
      leftOut: verified.filter(({ key }) => !included.includes(key)),
      originals,
    };
  }

  private async write(proposal: TriedProposal): Promise<void> {
    const { changes, originals } = proposal;
    if (originals) {
      requireSaved(originals.hashes.keys());
      await requireUnchanged(originals, showPath);
    }
    if (changes.length > 0) {
      await this.applier.apply(changes);
      this.verification.checkFiles();
    }
    // A quick fix counts as running until its command returns.
    void this.explain(proposal);
  }

  /** Says what was written and what is left to do, and offers Undo. */
  private async explain({ steps, changes }: Proposal): Promise<void> {
    const guessed = steps.filter(({ verified }) => !verified);
    const commands = mergeCommands(guessed);
    const [only] = steps.length === 1 ? steps : [];
    const isEdited = steps.some(({ edits }) => edits.length > 0);
    const unsaved = listUnsaved(listManifests(steps));
    const sentences = [
      only ? `${stepTitle(only)}.` : changes.length > 0 && `Applied ${count(steps.length, 'step')}.`,
      changes.length > 0 && `Changed ${listFiles(changes.map(({ file }) => file))}.`,
      ...(only && !only.verified ? describeNotes(only) : []),
      unsaved.length > 0 && `Save ${listFiles(unsaved)}.`,
      commands.length > 0 && `${isEdited ? 'To finish, run' : 'Run'} "${terminalLine(commands)}".`,
      guessed.length < steps.length && 'Now install the dependencies, and run your tests.',
    ];
    const message = plainLabel(sentences.filter(Boolean).join(' '));
    const choices = commands.length > 0 ? [TYPE, 'Copy Command'] : [];
    const choice = await (changes.length > 0
      ? this.applier.offerUndo(changes, message, choices)
      : vscode.window.showInformationMessage(message, ...choices));
    if (choice === TYPE) {
      typeInTerminal(commands);
    } else if (choice) {
      await vscode.env.clipboard.writeText(terminalLine(commands));
    }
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

/** A package manager reads these from disk. */
function listManifests(steps: readonly FixStep[]): string[] {
  return steps.flatMap(({ file, edits }) => [file ?? [], ...edits.map((edit) => edit.file)]).flat();
}

function listFiles(files: readonly string[]): string {
  return files.length > 3
    ? count(files.length, 'file')
    : new Intl.ListFormat('en-GB').format(files.map(showPath));
}
