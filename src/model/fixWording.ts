import {
  commandArguments,
  stepFindings,
  suppressibleIn,
  type FixCommand,
  type FixNote,
  type FixPlan,
  type FixStep,
} from './fixPlan';
import { commandLine, type Shell } from '../base/shell';
import { isAtLeast, type Verdict, VERDICT_LABELS } from './verdict';
import { count, formatNumber } from './wording';

// Everything here returns plain text. The surface that shows it escapes it.

const VERBS = { upgrade: 'Upgrade', refresh: 'Refresh', override: 'Override' };

const VERDICT_PHRASES: Partial<Record<Verdict, string>> = {
  exploited: 'exploited',
  likely: 'likely',
  'exploit-available': 'with an exploit',
};

const NOTES: Record<FixNote, string> = {
  'already-edited': 'The manifest already requires this version. It still has to be installed.',
  hashes: 'The file has hashes, which must be generated again.',
  'manifest-unread': 'The manifest that asks for it was not read. If that pins the version, change it first.',
  'no-override':
    'This package manager has no overrides, so the command also updates the parent. If that is not enough, raise the version that your manifest asks for.',
  'no-refresh': 'Its parents allow this version, but the package manager has no command to update it alone.',
  'not-editable': 'CVE Lens cannot edit the place that sets this version. Change it manually.',
  'parent-upgraded': 'Another step upgrades its parent, which may be enough. Try that step first.',
  'pnpm-version-unknown':
    'The override goes into both files, as pnpm 11 moved it. Set "packageManager" in package.json to get only one.',
  'range-assumed': 'A parent may rule this version out. If the command does not get it, upgrade the parent.',
  'range-unknown': 'The lockfile does not record which versions the parent allows.',
  reinstall:
    'The project file has paths into the old version. Reinstall the package with "Update-Package -Reinstall".',
};

/** "Upgrade jquery from 3.4.1 to 3.5.0". */
export function stepTitle({ action, name, from, to, isMajor, notes }: FixStep): string {
  if (notes.includes('already-edited')) {
    return `Install ${name} ${to ?? ''}`;
  }
  if (action === 'none') {
    return `No fix for ${[name, from].filter(Boolean).join(' ')}`;
  }
  const change = `${name}${from ? ` from ${from}` : ''} to ${to ?? ''}${isMajor ? ' (major version)' : ''}`;
  return notes.includes('no-override') ? `Upgrade ${change} with its parent` : `${VERBS[action]} ${change}`;
}

/** "clears 2, 1 exploited". */
export function stepEffect(step: FixStep): string {
  const findings = stepFindings(step);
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

/** Whole sentences on why the step is what it is, and on what it leaves to do. */
export function describeNotes(step: FixStep): string[] {
  const { action, skipped, pinnedBy, sharedWith, remaining, notes } = step;
  if (action === 'none') {
    return [
      remaining.some(({ id, aliases }) => [id, ...aliases].some((each) => each.startsWith('MAL-')))
        ? 'It is a malicious package. Remove it.'
        : suppressibleIn(step).length > 0
          ? 'No fix is released. Replace the package, or suppress the finding with an expiry date.'
          : 'No fix is known. Replace the package, or record your decision in the service or scanner that reported it.',
    ];
  }
  const isSure = !notes.includes('range-unknown');
  const parents = pinnedBy.length > 1 ? 'the parents' : 'the parent';
  const advice = notes.includes('no-override') ? '' : ` Upgrading ${parents} is the cleaner fix.`;
  return [
    skipped !== null && `Version ${skipped} clears these too, but has another known vulnerability.`,
    pinnedBy.length > 0 && `${isSure ? 'Pinned by' : 'Required by'} ${listNames(pinnedBy)}.${advice}`,
    sharedWith.length > 0 && `This also sets the version of ${listNames(sharedWith)}.`,
    remaining.length > 0 && `Leaves ${count(remaining.length, 'finding')} that this version does not fix.`,
    ...notes.map((note) => NOTES[note]),
  ].filter((sentence) => sentence !== false);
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
  const fixes = listed.filter(({ action }) => action !== 'none');
  const cleared = fixes.flatMap(({ clears }) => clears).length;
  const unfixed = listed.flatMap(stepFindings).length - cleared;
  const sentences = [
    fixes.length > 0 && `${count(fixes.length, 'step clears', 'steps clear')} ${count(cleared, 'finding')}.`,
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
