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
import { commandLine } from '../../base/shell';
import { DAY, formatDay } from '../../base/time';
import { formatNumber, joinParts } from '../../model/wording';
import { displayPath, print, printJson, USER_SHELL } from '../output';
import { type CommandScope, scopeArguments } from '../suggest';

const MAX_IDS = 4;
const SUGGESTED_EXPIRY_MS = 90 * DAY;

export async function printPlanJson({ steps }: FixPlan): Promise<void> {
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
    });
  }
}

export async function printPlan(
  { steps }: FixPlan,
  changes: readonly FileChange[],
  isWritten: boolean,
  scope: CommandScope,
): Promise<void> {
  for (const [index, step] of steps.entries()) {
    const number = `${index + 1}. `;
    await print(number + oneLine(describeStep(step)));
    for (const line of stepDetails(step, scope)) {
      await print(' '.repeat(number.length) + oneLine(line));
    }
    await print('');
  }
  const files = oneLine(changes.map(({ file }) => displayPath(file)).join(', '));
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
    await print(`  ${folder ? inFolder(folder, line) : line}`);
  }
}

/** The shell is back in the working directory afterwards, so the lines can be pasted together. */
function inFolder(folder: string, line: string): string {
  const quoted = commandLine([folder], USER_SHELL);
  return USER_SHELL === 'posix' ? `(cd ${quoted} && ${line})` : `pushd ${quoted}; ${line}; popd`;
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
