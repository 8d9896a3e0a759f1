import {
  commandArguments,
  distinctFindings,
  hasNoFix,
  stepFindings,
  suppressibleIn,
  type FixCommand,
  type FixNote,
  type FixPlan,
  type FixStep,
  type Obstacle,
  type PlannedFinding,
} from './fixPlan';
import { commandLine, type Shell } from '../base/shell';
import { isAtLeast, type Verdict } from './verdict';
import { count, formatNumber, VERDICT_LABELS } from './wording';

// Everything here returns plain text. The surface that shows it escapes it.

const VERBS = { upgrade: 'Upgrade', refresh: 'Refresh', override: 'Override' };

const VERDICT_PHRASES: Partial<Record<Verdict, string>> = {
  exploited: 'exploited',
  likely: 'likely',
  'exploit-available': 'with an exploit',
};

const NOTES: Record<Exclude<FixNote, 'skips-vulnerable'>, string> = {
  'already-edited': 'The manifest already requires this version. It still has to be installed.',
  hashes: 'The file has hashes, which must be generated again.',
  'manifest-unread': 'The manifest that asks for it was not read. If that pins the version, change it first.',
  'no-override':
    'This package manager has no overrides, so the command also updates the parent. If that is not enough, raise the version that your manifest asks for.',
  'no-refresh': 'Its parents allow this version, but the package manager has no command to update it alone.',
  'not-editable': 'CVE Lens cannot edit the place that sets this version. Change it manually.',
  patched: 'The project has a patch for the old version. Redo the patch for the new one, or remove it.',
  'pnpm-version-unknown':
    'The override goes into both files, as pnpm 11 moved it. Set "packageManager" in package.json to get only one.',
  'range-assumed': 'A parent may rule this version out. If the command does not get it, upgrade the parent.',
  'range-unknown': 'The lockfile does not record which versions the parent allows.',
  reinstall:
    'The project file has paths into the old version. Reinstall the package with "Update-Package -Reinstall".',
};

/** "Upgrade jquery from 3.4.1 to 3.5.0". */
export function stepTitle({ action, name, from, to, isMajor, notes, obstacle }: FixStep): string {
  if (notes.includes('already-edited')) {
    return `Install ${name} ${to ?? ''}`;
  }
  if (action === 'none') {
    return titleWithoutFix([name, from].filter(Boolean).join(' '), obstacle);
  }
  if (action === 'remove-override') {
    return `Remove the override of ${name}`;
  }
  const change = `${name}${from ? ` from ${from}` : ''}${to ? ` to ${to}` : ''}${isMajor ? ' (major version)' : ''}`;
  return notes.includes('no-override') ? `Upgrade ${change} with its parent` : `${VERBS[action]} ${change}`;
}

function titleWithoutFix(subject: string, obstacle: Obstacle | null): string {
  switch (obstacle?.code) {
    case undefined:
    case 'no-fix':
    case 'fix-unnamed':
    case 'malware':
      return `No fix for ${subject}`;
    case 'fixed-after':
      return `${subject} is fixed after ${obstacle.version}`;
    case 'parent-upgraded':
      return `Check ${subject} again after the step for ${obstacle.parent}`;
    case 'release-age':
      return `Wait for the fix of ${subject}`;
    default:
      return `No automatic fix for ${subject}`;
  }
}

/** "clears 2, 1 exploited". */
export function stepEffect(step: FixStep): string {
  if (step.action === 'remove-override') {
    return 'no longer needed';
  }
  const findings = distinctFindings(stepFindings(step));
  const amount =
    step.action === 'none' ? count(findings.length, 'finding') : `clears ${formatNumber(findings.length)}`;
  const worst = findings.filter(({ verdict }) => verdict === step.verdict).length;
  const phrase = VERDICT_PHRASES[step.verdict];
  return phrase ? `${amount}, ${formatNumber(worst)} ${phrase}` : amount;
}

/** "Upgrade jquery from 3.4.1 to 3.5.0: clears 2, 1 exploited". */
export function describeStep(step: FixStep): string {
  return `${stepTitle(step)}: ${stepEffect(step)}`;
}

/** For a place that shows verified steps and others alike. */
export function markVerified(text: string, { verified }: FixStep): string {
  return verified ? `${text} (verified)` : text;
}

/** Whole sentences on why the step is what it is, and on what it leaves to do. */
export function describeNotes(step: FixStep): string[] {
  const { action, name, targets, fixedIn, pinnedBy, sharedWith, remaining, introduces, notes } = step;
  const { obstacle, whyNotTried } = step;
  const isSure = !notes.includes('range-unknown');
  const parents = pinnedBy.length > 1 ? 'the parents' : 'the parent';
  const advice =
    notes.includes('no-override') || step.verified ? '' : ` Upgrading ${parents} is the cleaner fix.`;
  const others = targets.filter((each) => each !== name && !sharedWith.includes(each));
  const left = action === 'none' ? [] : distinctFindings(remaining);
  return [
    obstacle !== null && describeObstacle(obstacle, step),
    action === 'remove-override' &&
      'The project has no new finding without it. Keep it if it has another purpose.',
    others.length > 0 && `This ${targets.includes(name) ? 'also ' : ''}fixes ${listNames(others)}.`,
    fixedIn !== null &&
      (notes.includes('skips-vulnerable')
        ? `Version ${fixedIn} clears these too, but has another known vulnerability.`
        : `The lowest version with these fixes is ${fixedIn}.`),
    pinnedBy.length > 0 && `${isSure ? 'Pinned by' : 'Required by'} ${listNames(pinnedBy)}.${advice}`,
    sharedWith.length > 0 && `This also sets the version of ${listNames(sharedWith)}.`,
    left.length > 0 && `Leaves ${count(left.length, 'finding')} that this version does not fix.`,
    introduces.length > 0 && `Adds ${listNames(distinctFindings(introduces).map(({ id }) => id))}.`,
    ...notes.map((note) => note !== 'skips-vulnerable' && NOTES[note]),
    step.verified === true && describeTrial(step),
    whyNotTried !== null && `Not verified: ${whyNotTried}`,
  ].filter((sentence) => sentence !== false);
}

/** "Verified: 3 packages change." */
export function describeTrial({ changed }: FixStep): string {
  return `Verified: ${changed ? count(changed, 'package changes', 'packages change') : 'no version changes'}.`;
}

function describeObstacle(obstacle: Obstacle, step: FixStep): string {
  const { name } = step;
  const otherwise =
    suppressibleIn(step).length > 0
      ? 'suppress the finding with an expiry date'
      : 'record your decision in the service or scanner that reported it';
  switch (obstacle.code) {
    case 'no-fix':
      return `No fix is released. Replace the package, or ${otherwise}.`;
    case 'fix-unnamed':
      return `No fixed version is known. Replace the package, or ${otherwise}.`;
    case 'malware':
      return 'It is a malicious package. Remove it.';
    case 'fixed-after':
      return `It is fixed after ${obstacle.version}, but the advisory names no later version. Upgrade to any later release.`;
    case 'pre-release':
      return `The advisory names only the pre-release ${obstacle.fix} as the fix. Upgrade to a release after it, if there is one.`;
    case 'not-published':
      return `The registry does not have the fixed version ${obstacle.fix}.`;
    case 'deprecated':
      return `The fix needs ${obstacle.fix}, which is deprecated, yanked or a pre-release.`;
    case 'renamed':
      return `The fix ${obstacle.fix} is a new major version, which has the name ${obstacle.newName}. Change the imports to move to it.`;
    case 'relocated':
      return `${obstacle.oldName} has moved to ${name}, and only the new name has the fix ${obstacle.fix}. Change the name and the version together.`;
    case 'strict-range':
      return `The build rules the fix ${obstacle.fix} out with the strict or rejected range ${obstacle.range}. Change that first.`;
    case 'no-longer-used':
      return 'The build already asks for a fixed version. Remove the old version from this file.';
    case 'bundled':
      return `It is bundled in ${obstacle.parent ?? 'its parent'}, so no update or override changes it. Only a new version of that package can.`;
    case 'parent-upgraded':
      return `Another step changes ${obstacle.parent}, which brings it in. That may fix it, so no override is planned.`;
    case 'parent-pinned':
      return `The manifest pins ${obstacle.parent}, which rules out the fix ${obstacle.fix}. Upgrade ${obstacle.parent} there.`;
    case 'package-manager':
      return `It is the project's package manager. To change the version that the manifest names, run "${obstacle.command}".`;
    case 'release-age':
      return `Your release-age rule holds the fix ${obstacle.fix} back until ${new Date(obstacle.until).toISOString().slice(0, 16).replace('T', ' ')} UTC.`;
    case 'adds-findings':
      return `The change that clears it adds ${listNames(obstacle.ids)}, which is as bad or worse.`;
    case 'lost-packages':
      return `In the trial, the package manager dropped ${listNames(obstacle.names)} from the project.`;
    case 'made-direct':
      return `In the trial, the package manager made ${listNames(obstacle.names)} a direct dependency.`;
    case 'peer-conflict':
      return `The fix conflicts with a peer dependency: ${obstacle.output.join(' ')}`;
    case 'tool-error':
      return `The trial failed: ${obstacle.output.join(' ')}`;
    case 'not-together':
      return 'Its fix worked alone, but not together with the other steps.';
    case 'not-cleared':
      return 'No update, upgrade or override within its major version cleared it, and no major upgrade did.';
  }
}

export function describeCommand(command: FixCommand, shell?: Shell): string {
  return commandLine(commandArguments(command), shell);
}

/** "3 steps clear 12 findings. 1 finding has no fix." */
export function describePlan(plan: Omit<FixPlan, 'texts'>): string {
  return planSentences(plan).join(' ');
}

/** At least one, and the main one first. */
export function planSentences({ level, steps, withoutPackage }: Omit<FixPlan, 'texts'>): string[] {
  const listed = steps.filter(({ verdict }) => isAtLeast(verdict, level));
  const fixes = listed.filter(({ clears }) => clears.length > 0);
  // Two steps can be needed for one finding.
  const countIn = (lists: (readonly PlannedFinding[])[]): number =>
    new Set(lists.flatMap(distinctFindings).map(({ findingId }) => findingId)).size;
  const countLeft = (isMeant: (code: Obstacle['code']) => boolean): number =>
    countIn(listed.map(({ obstacle, remaining }) => (obstacle && isMeant(obstacle.code) ? remaining : [])));
  const cleared = countIn(fixes.map(({ clears }) => clears));
  const unfixed = countLeft(hasNoFix);
  const waiting = countLeft((code) => code === 'parent-upgraded');
  const blocked = countLeft((code) => !hasNoFix(code) && code !== 'parent-upgraded');
  const sentences = [
    fixes.length > 0 && `${count(fixes.length, 'step clears', 'steps clear')} ${count(cleared, 'finding')}.`,
    waiting > 0 && `${fixes.length > 1 ? 'They' : 'It'} may clear ${formatNumber(waiting)} more.`,
    blocked > 0 && `${count(blocked, 'finding has', 'findings have')} no automatic fix.`,
    unfixed > 0 && `${count(unfixed, 'finding has', 'findings have')} no fix.`,
    withoutPackage > 0 &&
      `${count(withoutPackage, 'finding names', 'findings name')} no version to upgrade to.`,
  ].filter((sentence) => sentence !== false);
  const none =
    level === 'unlikely' ? 'There is no finding to fix.' : `No finding is ${VERDICT_LABELS[level]} or worse.`;
  return sentences.length > 0 ? sentences : [none];
}

function listNames(names: readonly string[], limit = 3): string {
  const shown = names.length > limit + 1 ? names.slice(0, limit) : names;
  const others = shown === names ? [] : [`${formatNumber(names.length - limit)} more`];
  return new Intl.ListFormat('en-GB').format([...shown, ...others]);
}
