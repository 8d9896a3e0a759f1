import * as vscode from 'vscode';
import { shortName } from '../../model/findingTitle';
import {
  canTake,
  stepFindings,
  type FixPlan,
  type FixStep,
  type PlannedFinding,
  suppressibleIn,
} from '../../model/fixPlan';
import { describeNotes, describeStep, stepEffect, stepTitle } from '../../model/fixWording';
import { count, joinParts, VERDICT_LABELS, verdictText } from '../../model/wording';
import { command } from '../commands';
import type { Row } from '../sidebar/row';
import { actionRow, noteRow, openFile } from '../sidebar/stateRows';
import { verdictIcon } from '../verdictIcons';
import { showPath } from '../workspaceFiles';
import { terminalLine } from './terminal';

const VERIFIED_ICON = new vscode.ThemeIcon('verified-filled', new vscode.ThemeColor('testing.iconPassed'));

/** What the user can do with the whole plan. The view's own buttons show only under the mouse. */
export function planActionRows({ steps }: FixPlan): Row[] {
  const isUntried = steps.every(({ verified, whyNotTried }) => verified === null && whyNotTried === null);
  return [
    isUntried &&
      steps.some(({ file }) => file !== null) &&
      vscode.workspace.isTrusted &&
      actionRow('beaker', command('Verify...', 'cveLens.verifyFixPlan'), 'try the steps in a temporary copy'),
    steps.some(canTake) &&
      actionRow(
        'check-all',
        command('Apply Fix Plan...', 'cveLens.applyFixPlan'),
        'choose steps, review changes',
      ),
  ].filter((row) => row !== false);
}

export function fixStepRow(step: FixStep, isOpen: boolean): Row {
  const { key, action, verdict, file, line, edits, path, verified, changed } = step;
  const place = file && showPath(file);
  return {
    // The editor keeps a row collapsed for as long as its key stays.
    key: `${key} ${isOpen}`,
    stepKey: key,
    // The side bar is narrow, and the new version must not be cut off.
    label: stepTitle({ ...step, name: shortName(step.name), from: action === 'none' ? step.from : null }),
    description: joinParts(
      verified && 'verified',
      stepEffect(step),
      changed ? count(changed, 'package changes', 'packages change') : null,
      place,
    ),
    icon: verified ? VERIFIED_ICON : verdictIcon(verdict),
    iconLabel: VERDICT_LABELS[verdict],
    tags: [
      (verified === true || edits.length > 0) && 'applicable',
      !verified && edits.length === 0 && step.command !== null && 'runnable',
      suppressibleIn(step).length > 0 && 'unfixed',
    ],
    isOpen,
    tooltip: () => [`${joinParts(describeStep(step), place)}.`, ...describeNotes(step)].join(' '),
    children: (page) => [
      ...actionRows(step),
      ...(file && place
        ? [actionRow('go-to-file', { ...openFile(file, line), title: place }, step.from ?? undefined)]
        : []),
      ...(path.length > 1 ? [noteRow(`Via ${path.join(' → ')}`)] : []),
      ...describeNotes(step).map((note) => noteRow(note)),
      ...page.of(stepFindings(step), findingRow),
    ],
  };
}

function actionRows(step: FixStep): Row[] {
  const { key: stepKey, edits, command: after, verified } = step;
  const files = [...new Set(edits.map(({ file }) => showPath(file)))].join(', ');
  return [
    (verified === true || edits.length > 0) &&
      actionRow(
        'edit',
        command('Apply...', 'cveLens.applyFixStep', { stepKey }),
        verified ? 'what the trial changed' : files,
      ),
    // The command could give other versions than the trial did.
    !verified &&
      after &&
      actionRow(
        'terminal',
        command(terminalLine([after]), 'cveLens.typeFixCommand', { stepKey }),
        'type in a terminal',
      ),
    suppressibleIn(step).length > 0 &&
      actionRow(
        'bell-slash',
        command('Suppress...', 'cveLens.suppressUnfixed', { stepKey }),
        'with an expiry',
      ),
  ].flatMap((row) => (row ? [row] : []));
}

function findingRow({ findingId, id, title, verdict, assessment }: PlannedFinding): Row {
  return {
    key: findingId,
    label: id,
    description: joinParts(verdictText(assessment), title !== id && title),
    icon: verdictIcon(verdict),
    command: command('Show Finding', 'cveLens.showFinding', findingId),
  };
}
