import { maxBy } from 'es-toolkit';
import type { DataAge } from './age';
import type { InventoryPackage } from './inventory';
import { isFailure, type Problem, type ProblemCode } from './problems';
import { count, formatNumber, formatAge } from './wording';
import { isAcceptedGap, needsPackageManager, type ProjectStatus } from './project';

/** Why a package was not compared with advisories, with the step that would fix it. */
export const UNCHECKED_CAUSES = {
  'no-version': { title: 'No exact version', remedy: 'Add a lockfile, or pin the version.' },
  'not-from-registry': {
    title: 'Not from a registry',
    remedy: 'Advisories cover registry packages only. Review these yourself.',
  },
  private: {
    title: 'Private',
    remedy: 'Download the advisories to check them on this machine (cve-lens sync --advisories).',
  },
  'no-advisories': {
    title: 'No advisories available',
    remedy: 'Turn on the OSV check, or download the advisories (cve-lens sync --advisories).',
  },
  'invalid-version': {
    title: 'Version cannot be compared',
    remedy: 'Use a version that the registry has published.',
  },
} as const;

export type PackageCause = keyof typeof UNCHECKED_CAUSES;

export interface UncheckedPackages {
  readonly cause: PackageCause;
  readonly total: number;
  /** The first of them. */
  readonly examples: readonly InventoryPackage[];
}

/** A project that is not complete, and the tool that could make it so. */
export interface ResolveOffer {
  readonly tool: string;
  readonly project: Pick<ProjectStatus, 'ecosystem' | 'folder' | 'files'>;
}

/** What a list of findings covers. An empty list is clean only if `isComplete` says so. */
export interface Coverage {
  readonly reports: number;
  readonly hasService: boolean;
  /** The packages that were compared with advisories, and the dependency files that list them. */
  readonly packages: number;
  readonly files: number;
  readonly uncheckedPackages: readonly UncheckedPackages[];
  /** The reports and dependency files that were not read in full. Each has a problem that says why. */
  readonly uncheckedFiles: readonly string[];
  readonly incompleteProjects: readonly ProjectStatus[];
  /** The dependency files that were left out because the dependency check is off. */
  readonly skippedFiles: number;
  /** Only the editor's lists have them. */
  readonly resolveOffers?: readonly ResolveOffer[];
  /** The day of the oldest local advisory database that was used. */
  readonly advisoriesAsOf: string | null;
  /** The age of the oldest advisories that could not be updated. */
  readonly oldAdvisories?: DataAge;
}

export const NO_COVERAGE: Coverage = {
  reports: 0,
  hasService: false,
  packages: 0,
  files: 0,
  uncheckedPackages: [],
  uncheckedFiles: [],
  incompleteProjects: [],
  skippedFiles: 0,
  advisoriesAsOf: null,
};

const UNSEARCHED: readonly ProblemCode[] = [
  'linked-folder',
  'vendor-folder',
  'repository-ignored',
  'submodule-missing',
];

/** It fails no gate, but it leaves packages unchecked all the same. */
export function isUnsearchedFolder({ code }: Problem): boolean {
  return UNSEARCHED.includes(code);
}

/** Whether a problem is the reason for one of the `uncheckedFiles`. */
export function isUncheckedFile(problem: Problem): problem is Problem & { readonly file: string } {
  const isGap = isFailure(problem) || isUnsearchedFolder(problem) || needsPackageManager(problem);
  return problem.isUnread === true && problem.file !== undefined && isGap;
}

export function hasCheckedAnything({ reports, hasService, files }: Coverage): boolean {
  return reports + files > 0 || hasService;
}

export function isComplete(coverage: Coverage): boolean {
  return (
    hasCheckedAnything(coverage) &&
    describeUnchecked(coverage) === undefined &&
    !coverage.oldAdvisories?.isTooOld
  );
}

export function findOldAdvisories(problems: readonly Problem[]): DataAge | undefined {
  const ages = problems.flatMap((problem) =>
    problem.code === 'advisory-database-old' || problem.code === 'osv-answer-old' ? [problem.age] : [],
  );
  return maxBy(ages, ({ days }) => days);
}

/** "a, b and c". `Intl.ListFormat` would add 15 ms to every check. */
function joinPhrases(...parts: (string | false)[]): string | undefined {
  const items = parts.filter((part) => part !== false);
  const last = items.pop();
  return items.length > 0 ? `${items.join(', ')} and ${last ?? ''}` : last;
}

/** "2 reports read. 1,204 packages in 7 files checked." */
export function describeChecked(coverage: Coverage): string {
  const { reports, hasService, packages, files, advisoriesAsOf, oldAdvisories } = coverage;
  const read = joinPhrases(reports > 0 && count(reports, 'report'), hasService && 'service findings');
  const date = oldAdvisories ? formatAge(oldAdvisories) : advisoriesAsOf;
  const against = date ? ` against advisories of ${date}` : '';
  // The other projects that are not complete count among what was not checked.
  const declared = coverage.incompleteProjects.filter(({ reason }) => isAcceptedGap(reason)).length;
  const sentences = [
    read && `${read.charAt(0).toUpperCase()}${read.slice(1)} read.`,
    files > 0 && `${count(packages, 'package')} in ${count(files, 'file')} checked${against}.`,
    declared > 0 && `Only declared packages are known in ${count(declared, 'project')}.`,
  ];
  return sentences.filter(Boolean).join(' ') || 'Nothing was checked.';
}

/** "Not checked: 31 packages and 1 file." */
export function describeUnchecked(coverage: Coverage): string | undefined {
  const packages = coverage.uncheckedPackages.reduce((sum, { total }) => sum + total, 0);
  const files = coverage.uncheckedFiles.length + coverage.skippedFiles;
  const unchecked = joinPhrases(
    packages > 0 && count(packages, 'package'),
    files > 0 && count(files, 'file'),
  );
  return unchecked && `Not checked: ${unchecked}.`;
}

/** The line that goes with every list of findings. */
export function describeCoverage(coverage: Coverage): string {
  return [describeChecked(coverage), describeUnchecked(coverage)].filter(Boolean).join(' ');
}

const MAX_NAMED = 3;

/** "No exact version: a, b, c and 4 more. Add a lockfile, or pin the version." */
export function describeUncheckedPackages({ cause, total, examples }: UncheckedPackages): string {
  const { title, remedy } = UNCHECKED_CAUSES[cause];
  const named = examples.slice(0, MAX_NAMED).map(({ name }) => name);
  const more = total > named.length ? ` and ${formatNumber(total - named.length)} more` : '';
  return `${title}: ${named.join(', ')}${more}. ${remedy}`;
}
