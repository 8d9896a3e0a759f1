import type { Problem } from '../model/problems';

export const EXIT = { ok: 0, needsAction: 1, failed: 2 } as const;

/** What a command found, and the rules that it was run under. */
export interface CommandOutcome {
  readonly problems: readonly Problem[];
  /** Something is at the `--fail-on` verdict or above, or needs review. */
  readonly needsAction?: boolean;
  /** A gate must not pass on what it has not checked, so warnings fail it too. */
  readonly isGate?: boolean;
  readonly allowUnchecked?: boolean;
}

export function chooseExitStatus({ problems, needsAction, isGate, allowUnchecked }: CommandOutcome): number {
  const fails = ({ severity, isUnread, isAllowed }: Problem): boolean =>
    (severity === 'error' || (severity === 'warning' && isGate === true)) &&
    !(allowUnchecked && isUnread) &&
    !isAllowed;
  if (problems.some(fails)) {
    return EXIT.failed;
  }
  return needsAction ? EXIT.needsAction : EXIT.ok;
}
