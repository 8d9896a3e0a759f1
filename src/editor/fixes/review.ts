import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { plainLabel } from '../../base/escape';
import type { FileChange } from '../../base/fileChange';
import { distinctFindings, type FixStep } from '../../model/fixPlan';
import { describeCommand, describeTrial, stepEffect, stepTitle } from '../../model/fixWording';
import { count, joinParts } from '../../model/wording';
import { verdictGlyph } from '../verdictIcons';
import { showPath } from '../workspaceFiles';

const DIFF_TITLE = 'Fix Plan Changes';

/** Steps, and what applying them writes. */
export interface Proposal {
  readonly steps: readonly FixStep[];
  readonly changes: readonly FileChange[];
  /** Chosen steps that are not among `steps`, as the trial did better without them. */
  readonly leftOut: readonly FixStep[];
}

interface StepItem extends vscode.QuickPickItem {
  readonly step?: FixStep;
}

/** Lets the user tick the steps to apply. Undefined if they cancel. */
export async function pickSteps(
  main: readonly FixStep[],
  others: readonly FixStep[],
  ticked: readonly FixStep[],
): Promise<FixStep[] | undefined> {
  const toItem = (step: FixStep): StepItem => ({
    step,
    label: `${verdictGlyph(step.verdict)} ${plainLabel(stepTitle(step))}`,
    description: plainLabel(stepEffect(step)),
    detail: `${step.verified ? '$(verified-filled) ' : ''}${plainLabel(describeProof(step))}`,
    picked: ticked.includes(step),
  });
  const separator = { label: 'Lower priority', kind: vscode.QuickPickItemKind.Separator };
  const items: StepItem[] = [...main.map(toItem), separator, ...others.map(toItem)];
  const picked = await vscode.window.showQuickPick(items, {
    title: 'Apply Fix Plan',
    placeHolder: 'Choose the steps. You see the changes next.',
    canPickMany: true,
    ignoreFocusOut: true,
    matchOnDetail: true,
  });
  const chosen = new Set(picked?.map(({ step }) => step));
  return chosen.size > 0 ? [...main, ...others].filter((step) => chosen.has(step)) : undefined;
}

function describeProof(step: FixStep): string {
  const { verified, edits, command, file, introduces } = step;
  return joinParts(
    verified ? describeTrial(step).replace(/\.$/, '') : 'Not verified',
    introduces.length > 0 && `adds ${count(distinctFindings(introduces).length, 'finding')}`,
    !verified && edits.length === 0 && command && `you run "${describeCommand(command)}"`,
    file && showPath(file),
  );
}

/** Shows a diff of each file, with the one action above them. It changes no file. */
export async function reviewChanges(
  proposal: Proposal,
  canGoBack: boolean,
): Promise<'apply' | 'back' | undefined> {
  const scheme = `cve-lens-fix-${randomUUID()}`;
  const texts = new Map<string, string>();
  const toUri = (file: string, side: string, text: string): vscode.Uri => {
    const uri = vscode.Uri.file(file).with({ scheme, query: side });
    texts.set(uri.toString(), text);
    return uri;
  };
  const diffs = proposal.changes.map(({ file, before, after }) => [
    vscode.Uri.file(file),
    before === null ? undefined : toUri(file, 'before', before),
    toUri(file, 'after', after),
  ]);
  const provider = vscode.workspace.registerTextDocumentContentProvider(scheme, {
    provideTextDocumentContent: (uri) => texts.get(uri.toString()),
  });
  try {
    await vscode.commands.executeCommand('vscode.changes', DIFF_TITLE, diffs);
    return await askToApply(proposal, canGoBack);
  } finally {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(tabs.filter(({ label }) => label.startsWith(DIFF_TITLE)));
    provider.dispose();
  }
}

/** Unlike a notification, a quick pick stays while the user reads the diffs, and goes with them. */
function askToApply(
  { steps, changes, leftOut }: Proposal,
  canGoBack: boolean,
): Promise<'apply' | 'back' | undefined> {
  const added = distinctFindings(steps.flatMap(({ introduces }) => introduces));
  const unverified = steps.filter(({ verified }) => !verified).length;
  const warnings = joinParts(
    leftOut.length > 0 && `Left out after the trial: ${leftOut.map(stepTitle).join('; ')}`,
    added.length > 0 && `Adds ${added.map(({ id }) => id).join(', ')}`,
  );
  const picker = vscode.window.createQuickPick();
  picker.placeholder = 'Review the changes below. Press Enter to apply them, or Escape to cancel.';
  picker.ignoreFocusOut = true;
  // With a title, it would cover the name of the first file.
  picker.items = [
    {
      label: `$(check) Apply ${count(steps.length, 'step')} to ${count(changes.length, 'file')}`,
      description:
        unverified === 0 ? 'verified' : `${unverified < steps.length ? `${unverified} ` : ''}not verified`,
      detail: warnings ? `$(warning) ${plainLabel(warnings)}` : undefined,
      buttons: canGoBack
        ? [{ iconPath: new vscode.ThemeIcon('arrow-left'), tooltip: 'Back to the Steps' }]
        : [],
      alwaysShow: true,
    },
  ];
  return new Promise<'apply' | 'back' | undefined>((resolve) => {
    picker.onDidAccept(() => resolve('apply'));
    picker.onDidTriggerItemButton(() => resolve('back'));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}
