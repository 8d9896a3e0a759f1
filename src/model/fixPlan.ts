import { type EcosystemName, isCounted, type RatedFinding } from './findings';
import { indexBy } from '../base/lists';
import type { Problem } from './problems';
import type { TextEdit } from '../base/span';
import type { Verdict } from './verdict';

/**
 * - `upgrade`: a direct dependency.
 * - `refresh`: a transitive one whose parents already allow the fix.
 * - `override`: a transitive one that a parent pins.
 * - `none`: no fix is released.
 */
export type FixAction = 'upgrade' | 'refresh' | 'override' | 'none';

/** What the user should know about a step. `describeNotes` turns it into text. */
export type FixNote =
  | 'already-edited'
  | 'hashes'
  | 'manifest-unread'
  | 'no-override'
  | 'no-refresh'
  | 'not-editable'
  | 'parent-upgraded'
  | 'pnpm-version-unknown'
  | 'range-assumed'
  | 'range-unknown'
  | 'reinstall';

export interface PlannedFinding {
  readonly findingId: string;
  /** Its `advisoryId`. */
  readonly id: string;
  readonly aliases: readonly string[];
  readonly title: string | null;
  readonly verdict: Verdict;
  readonly isSuppressible: boolean;
}

/** A package manager's command. The user runs it; CVE Lens never does. */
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

/** Something to add to a manifest. It names no offset, so that several can go into the same place. */
export type Addition =
  | {
      readonly kind: 'json' | 'yaml' | 'toml' | 'toml-item';
      readonly keys: readonly string[];
      readonly value: string;
    }
  | {
      readonly kind: 'maven-managed' | 'gradle-constraint' | 'gradle-force' | 'nuget-version';
      readonly name: string;
      readonly version: string;
    }
  | { readonly kind: 'nuget-reference'; readonly name: string; readonly version: string | null };

export type ManifestEdit = { readonly file: string } & (Addition | ({ readonly kind: 'replace' } & TextEdit));

export interface FixStep {
  /** The same in every plan that has this step. */
  readonly key: string;
  readonly action: FixAction;
  readonly ecosystem: EcosystemName | null;
  readonly name: string;
  readonly from: string | null;
  /** Null if no fix is released. */
  readonly to: string | null;
  /** A lower version that clears as much, but has another known vulnerability. */
  readonly skipped: string | null;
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

/** The findings without a fix that the user can suppress instead. */
export function suppressibleIn({ action, remaining }: FixStep): PlannedFinding[] {
  return action === 'none' ? remaining.filter(({ isSuppressible }) => isSuppressible) : [];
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
