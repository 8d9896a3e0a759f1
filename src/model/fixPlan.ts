import { uniqBy } from 'es-toolkit';
import { type EcosystemName, isCounted, type RatedFinding } from './findings';
import { indexBy } from '../base/lists';
import type { Problem } from './problems';
import type { TextEdit } from '../base/span';
import type { Assessment, Verdict } from './verdict';

/**
 * - `upgrade`: a direct dependency.
 * - `refresh`: a transitive one whose parents already allow the fix.
 * - `override`: a transitive one that a parent pins.
 * - `remove-override`: an override that the project no longer needs.
 * - `none`: nothing can be promised. The step's `obstacle` says why.
 */
export type FixAction = 'upgrade' | 'refresh' | 'override' | 'remove-override' | 'none';

/** Why findings stay. `describeNotes` turns it into text. */
export type Obstacle =
  | {
      readonly code: 'no-fix' | 'fix-unnamed' | 'malware' | 'no-longer-used' | 'not-cleared' | 'not-together';
    }
  | { readonly code: 'fixed-after'; readonly version: string }
  | { readonly code: 'pre-release' | 'not-published' | 'deprecated'; readonly fix: string }
  | { readonly code: 'renamed'; readonly newName: string; readonly fix: string }
  | { readonly code: 'relocated'; readonly oldName: string; readonly fix: string }
  | { readonly code: 'strict-range'; readonly range: string; readonly fix: string }
  | { readonly code: 'bundled'; readonly parent: string | null }
  | { readonly code: 'parent-upgraded'; readonly parent: string }
  | { readonly code: 'parent-pinned'; readonly parent: string; readonly fix: string }
  | { readonly code: 'package-manager'; readonly command: string }
  | { readonly code: 'release-age'; readonly fix: string; readonly until: number }
  | { readonly code: 'adds-findings'; readonly ids: readonly string[] }
  | { readonly code: 'lost-packages' | 'made-direct'; readonly names: readonly string[] }
  | { readonly code: 'peer-conflict' | 'tool-error'; readonly output: readonly string[] };

/** What the user should know about a step. `describeNotes` turns it into text. */
export type FixNote =
  | 'already-edited'
  | 'hashes'
  | 'manifest-unread'
  | 'no-override'
  | 'no-refresh'
  | 'not-editable'
  | 'patched'
  | 'pnpm-version-unknown'
  | 'range-assumed'
  | 'range-unknown'
  | 'reinstall'
  | 'skips-vulnerable';

export interface PlannedFinding {
  readonly findingId: string;
  /** Its `advisoryId`. */
  readonly id: string;
  readonly aliases: readonly string[];
  readonly title: string | null;
  readonly verdict: Verdict;
  /** For showing the verdict, with the date of its data. */
  readonly assessment: Assessment;
  readonly isSuppressible: boolean;
}

/** A package manager's command, for the user to run. */
export interface FixCommand {
  /** Absolute. */
  readonly folder: string;
  /** The program and its options. */
  readonly words: readonly string[];
  /** The arguments that name packages. Commands with the same words can be joined into one. */
  readonly packages: readonly string[];
  /** Its place among other commands, if that matters. */
  readonly order?: 'first' | 'last';
  /** What replaces it when it is run with other commands. */
  readonly together?: readonly FixCommand[];
}

/** An edit that names no offset, so that several can go into the same place. */
export type KeyedEdit =
  | {
      readonly kind: 'json' | 'yaml' | 'toml' | 'toml-item' | 'remove-toml-item';
      readonly keys: readonly string[];
      readonly value: string;
    }
  | { readonly kind: 'remove'; readonly language: 'json' | 'yaml'; readonly keys: readonly string[] }
  | { readonly kind: 'line'; readonly line: string }
  | ({ readonly kind: 'xml' } & NewElement);

export interface NewElement {
  /** The elements from the root down to its parent. Those that are missing are added. */
  readonly path: readonly string[];
  readonly tag: string;
  /** Its content, as XML. */
  readonly lines: readonly string[];
  /** The child of the root that a new one goes above. */
  readonly before?: string;
}

export type ManifestEdit = { readonly file: string } & (
  KeyedEdit | ({ readonly kind: 'replace' } & TextEdit)
);

export interface FixStep {
  /** The same in every plan that has this step. */
  readonly key: string;
  readonly action: FixAction;
  readonly ecosystem: EcosystemName | null;
  /** The package that it changes. */
  readonly name: string;
  /** The vulnerable packages that it is for. `name` can be their parent. */
  readonly targets: readonly string[];
  readonly from: string | null;
  /** Null if it changes no version. */
  readonly to: string | null;
  /** The lowest version that clears as much, where that is not `to`. */
  readonly fixedIn: string | null;
  readonly isMajor: boolean;
  /** Absolute: the file to edit, or else the one that has the version. Null if there is no local file. */
  readonly file: string | null;
  readonly line: number | null;
  readonly edits: readonly ManifestEdit[];
  /** To run after the edits, in the folder of `file`. */
  readonly command: FixCommand | null;
  /** To run after it, as for the other lockfiles that have the same declaration. */
  readonly moreCommands: readonly FixCommand[];
  /** Worst first, with those below the plan's level. Empty for `none`. */
  readonly clears: readonly PlannedFinding[];
  /** For `none`, the findings that have no fix. Otherwise those that only a new major version fixes. */
  readonly remaining: readonly PlannedFinding[];
  /** The worst of the findings that the step is for. */
  readonly verdict: Verdict;
  /** The package names from a direct dependency down to this one. Empty when unknown. */
  readonly path: readonly string[];
  /** The packages that keep it at the old version. */
  readonly pinnedBy: readonly string[];
  /** The other packages that take their version from the same declaration, such as a Maven property. */
  readonly sharedWith: readonly string[];
  readonly notes: readonly FixNote[];
  /** Set for `none`. */
  readonly obstacle: Obstacle | null;
  /** True if a trial saw it work, false if the trials failed, and null if none was made. */
  readonly verified: boolean | null;
  /** Why no trial was possible, as a sentence. */
  readonly whyNotTried: string | null;
  /** The findings that the trial saw it add. */
  readonly introduces: readonly PlannedFinding[];
  /** How many packages the trial saw change in the lockfile. */
  readonly changed: number | null;
}

/** Plain data, so a worker can make it. */
export interface FixPlan {
  readonly level: Verdict;
  /** By the worst verdict that they clear, then by how many. Those with no fix come last. */
  readonly steps: readonly FixStep[];
  /** How many findings at the level name no package or no fixed version, and so have no step. */
  readonly withoutPackage: number;
  /** The text that the edits were planned for, by file. Null if the file is new. */
  readonly texts: ReadonlyMap<string, string | null>;
  /** Only the plan's own. Those of the findings are in their list. */
  readonly problems: readonly Problem[];
}

export function commandArguments({ words, packages }: FixCommand): string[] {
  return [...words, ...packages];
}

/** The findings that a step is listed for. */
export function stepFindings({ action, clears, remaining }: FixStep): readonly PlannedFinding[] {
  return action === 'none' ? remaining : clears;
}

/** Whether the step has something for the user to apply or to run. */
export function canTake({ verified, edits, command }: FixStep): boolean {
  return verified === true || edits.length > 0 || command !== null;
}

/** The findings without a fix that the user can suppress instead. */
export function suppressibleIn({ action, obstacle, remaining }: FixStep): PlannedFinding[] {
  const isFinal = action === 'none' && obstacle?.code !== 'parent-upgraded';
  return isFinal ? remaining.filter(({ isSuppressible }) => isSuppressible) : [];
}

/** No version is known that would fix the findings. */
export function hasNoFix(code: Obstacle['code']): boolean {
  return code === 'no-fix' || code === 'fix-unnamed' || code === 'malware';
}

/** Each id once. A version that several projects share has the same finding in each. */
export function distinctFindings(findings: readonly PlannedFinding[]): PlannedFinding[] {
  return uniqBy(findings, ({ id }) => id);
}

/** How many findings the plan leaves out because they are below its level. */
export function countBelowLevel(
  { steps, withoutPackage }: FixPlan,
  findings: readonly RatedFinding[],
): number {
  const planned = new Set(
    steps.flatMap(({ clears, remaining }) => [...clears, ...remaining]).map(({ findingId }) => findingId),
  );
  return findings.filter((each) => isCounted(each) && !planned.has(each.id)).length - withoutPackage;
}

/** The fewest commands for these steps. Those that only install come first, as an update may need that. */
export function mergeCommands(steps: readonly FixStep[]): FixCommand[] {
  const own = steps.flatMap(({ command }) => command ?? []);
  const commands = [
    ...(own.length > 1 ? own.flatMap((command) => command.together ?? command) : own),
    ...steps.flatMap(({ moreCommands }) => moreCommands),
  ];
  const rank = ({ order, packages }: FixCommand): number =>
    order ? { first: -1, last: 2 }[order] : Math.sign(packages.length);
  const groups = indexBy(commands, ({ folder, words }) => [[folder, ...words].join('\n')]);
  return [...groups.values()]
    .flatMap((group) => {
      const packages = [...new Set(group.flatMap((each) => each.packages))];
      return group.slice(0, 1).map((first) => ({ ...first, packages }));
    })
    .sort((a, b) => rank(a) - rank(b));
}
