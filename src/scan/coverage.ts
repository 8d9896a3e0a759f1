import path from 'node:path';
import { type Coverage, isUncheckedFile, NO_COVERAGE } from '../model/coverage';
import type { Inventory } from '../model/inventory';
import type { Problem, ProblemCode } from '../model/problems';
import { checksDependencies, type ScanOptions } from './options';
import type { Contribution } from './origins/origin';
import { needsPackageManager } from '../model/project';

/** A report that covers the file makes up for these. */
const UNSUPPORTED: readonly ProblemCode[] = ['dependency-file-unsupported', 'sbom-packages-unsupported'];

const ONLY_FOR_CHECK: readonly ProblemCode[] = ['base-images-unchecked', 'policy-not-applied'];

/** Adds up what the origins have checked, and what they have not. */
export function combineCoverage(
  contributions: readonly Contribution[],
  fileProblems: readonly Problem[],
  inventory: Inventory,
  options: ScanOptions,
): { coverage: Coverage; problems: Problem[] } {
  const scanned = new Set(contributions.flatMap(({ scannedFiles = [] }) => scannedFiles));
  const problems = [...fileProblems, ...contributions.flatMap((each) => each.problems)].filter(
    ({ code, file = '' }) =>
      ONLY_FOR_CHECK.includes(code)
        ? checksDependencies(options) && !options.isPlainList
        : !(UNSUPPORTED.includes(code) && scanned.has(file)),
  );
  const uncheckedFiles = problems.filter(isUncheckedFile).map(({ file }) => file);
  const coverage = {
    ...contributions.reduce<Coverage>((sum, each) => ({ ...sum, ...each.coverage }), NO_COVERAGE),
    uncheckedFiles: [...new Set(uncheckedFiles)],
    skippedFiles: checksDependencies(options) ? 0 : countUnscanned(inventory, scanned),
  };
  return { coverage, problems: options.isPlainList ? problems.map(forPlainList) : problems };
}

/** `findings` lists unresolved dependencies without failing. Only `check` insists on them. */
function forPlainList(problem: Problem): Problem {
  return needsPackageManager(problem) ? { ...problem, severity: 'note' } : problem;
}

/** A scan of a lockfile also covers the manifest beside it. */
function countUnscanned({ files, packages }: Inventory, scanned: ReadonlySet<string>): number {
  const keyOf = ({ file, ecosystem }: Inventory['files'][number]): string =>
    `${ecosystem} ${path.dirname(file)}`;
  const covered = new Set(files.filter(({ file }) => scanned.has(file)).map(keyOf));
  const withPackages = new Set(packages.map(({ file }) => file));
  return files.filter(
    (each) => (withPackages.has(each.file) || each.status !== 'read') && !covered.has(keyOf(each)),
  ).length;
}
