import { oneLine } from '../../base/escape';
import type { FileChange } from '../../base/fileChange';
import {
  commandArguments,
  distinctFindings,
  hasNoFix,
  mergeCommands,
  stepFindings,
  type FixPlan,
  type FixStep,
  type PlannedFinding,
} from '../../model/fixPlan';
import { describeCommand, describeNotes, describeStep } from '../../model/fixWording';
import { USER_SHELL } from '../../platform/userShell';
import { commandLine, linesInFolder } from '../../base/shell';
import { DAY, formatDay } from '../../base/time';
import { count, formatNumber, joinParts } from '../../model/wording';
import type { VerifiedPlan } from '../../remediation/verify';
import { displayPath, print, printJson } from '../output';
import { type CommandScope, scopeArguments } from '../../base/commandScope';

const MAX_IDS = 4;
const SUGGESTED_EXPIRY_MS = 90 * DAY;

/** @param applied With `--apply`: the keys of the steps that were written. */
export async function printPlanJson({ steps }: FixPlan, applied?: readonly string[]): Promise<void> {
  for (const step of steps) {
    const { action, ecosystem, name, from, to, isMajor, file, line, command, clears, path } = step;
    await printJson({
      action,
      ecosystem,
      name,
      from,
      to,
      major: isMajor,
      file: file && displayPath(file),
      line,
      command: command && commandArguments(command),
      clears: distinctIds(clears),
      path,
      targets: step.targets,
      fixed_in: step.fixedIn ?? (step.targets.includes(name) ? to : null),
      verified: step.verified,
      introduces: distinctIds(step.introduces),
      changed: step.changed,
      notes: describeNotes(step),
      applied: applied?.includes(step.key),
    });
  }
}

export async function printSteps({ steps }: FixPlan, scope: CommandScope): Promise<void> {
  for (const [index, step] of steps.entries()) {
    const number = `${index + 1}. `;
    await print(number + oneLine(describeStep(step)));
    for (const line of stepDetails(step, scope)) {
      await print(' '.repeat(number.length) + oneLine(line));
    }
    await print('');
  }
}

export async function printCommands(
  { steps }: FixPlan,
  changes: readonly FileChange[],
  isWritten: boolean,
): Promise<void> {
  const files = listFiles(changes);
  const commands = mergeCommands(steps);
  if (files) {
    await print(isWritten ? `Edited ${files}.` : `To edit ${files}, add --write.`);
  }
  if (commands.length > 0) {
    await print(files && !isWritten ? 'Then run:' : 'Now run:');
  }
  for (const command of commands) {
    const folder = displayPath(command.folder).replace(/^-/, './-');
    const line = describeCommand(command, USER_SHELL);
    for (const each of folder ? linesInFolder(folder, line, USER_SHELL) : [line]) {
      await print(`  ${each}`);
    }
  }
}

/** What the joint trial changes, and what is left to do. */
export async function printTrialResult(
  { steps, included, changes }: VerifiedPlan,
  isWritten: boolean,
  say: (line: string) => Promise<void> | void = print,
): Promise<void> {
  const files = listFiles(changes);
  const leftOut = steps.filter(({ verified, key }) => verified && !included.includes(key));
  const names = (isMeant: (step: FixStep) => boolean): string[] => [
    ...new Set(leftOut.filter(isMeant).map(({ name }) => name)),
  ];
  const [majors, overrides] = [
    names(({ isMajor }) => isMajor),
    names(({ action }) => action === 'remove-override'),
  ];
  const untried = steps.filter(({ verified, action }) => verified === null && action !== 'none').length;
  const lines = [
    files &&
      (isWritten
        ? `Wrote ${files}. Now install the dependencies, and run your tests.`
        : `To write ${files}, use --apply.`),
    !files && isWritten && steps.length > 0 && 'No file was changed.',
    majors.length > 0 &&
      `--apply leaves out the major ${majors.length > 1 ? 'upgrades' : 'upgrade'} of ${majors.join(', ')}. Add --major, or name one with --only.`,
    overrides.length > 0 &&
      `To remove an override, name its package: ${commandLine(['--apply', ...overrides.flatMap((name) => ['--only', name])], USER_SHELL)}`,
    untried > 0 &&
      `--apply leaves out ${count(untried, 'step that is', 'steps that are')} not verified. --write makes such edits.`,
  ];
  for (const line of lines) {
    if (line) {
      await say(oneLine(line));
    }
  }
}

function listFiles(changes: readonly FileChange[]): string {
  return oneLine(changes.map(({ file }) => displayPath(file)).join(', '));
}

function stepDetails(step: FixStep, scope: CommandScope): string[] {
  const { name, file, line, path } = step;
  const ids = distinctIds(stepFindings(step));
  const others = ids.length > MAX_IDS ? ` and ${formatNumber(ids.length - MAX_IDS)} more` : '';
  const until = formatDay(Date.now() + SUGGESTED_EXPIRY_MS);
  const suppress = (id: string): string =>
    commandLine(
      [
        'cve-lens',
        'ignore',
        id,
        ...scopeArguments(scope),
        '--package',
        name,
        '--reason',
        'No fix yet',
        '--until',
        until,
      ],
      USER_SHELL,
    );
  return [
    joinParts(file && `${displayPath(file)}${line ? `:${line}` : ''}`, path.length > 1 && path.join(' → ')),
    ids.slice(0, MAX_IDS).join(', ') + others,
    ...describeNotes(step),
    ...(step.obstacle && hasNoFix(step.obstacle.code) ? ids.slice(0, MAX_IDS).map(suppress) : []),
  ].filter(Boolean);
}

function distinctIds(findings: readonly PlannedFinding[]): string[] {
  return distinctFindings(findings).map(({ id }) => id);
}
