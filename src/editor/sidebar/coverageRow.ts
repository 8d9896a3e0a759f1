import * as vscode from 'vscode';
import {
  type Coverage,
  describeChecked,
  describeCoverage,
  describeUnchecked,
  isUncheckedFile,
  type PackageCause,
  UNCHECKED_CAUSES,
  type UncheckedPackages,
} from '../../model/coverage';
import type { InventoryPackage } from '../../model/inventory';
import { indexBy } from '../../base/lists';
import { describeProblem, type Problem } from '../../model/problems';
import { count } from '../../model/wording';
import { command } from '../commands';
import { showPath } from '../workspaceFiles';
import type { Row } from './row';
import { actionRow, openFile, problemRow } from './stateRows';
import { findSharedCause } from '../../model/project';

/** The warning sign would read as the verdict Likely. */
const UNCHECKED_ICON = new vscode.ThemeIcon(
  'eye-closed',
  new vscode.ThemeColor('problemsWarningIcon.foreground'),
);

const FIXED_BY_DOWNLOAD: readonly PackageCause[] = ['private', 'no-advisories'];

/** What the list covers. It opens what was not checked, grouped by cause. */
export function coverageRow(coverage: Coverage, problems: readonly Problem[]): Row {
  const sources = new Set(problems.filter(({ code }) => code === 'resolved').map(describeProblem));
  const [checked, unchecked] = [
    [describeChecked(coverage), ...sources].join(' '),
    describeUnchecked(coverage),
  ];
  const offers = resolveRows(coverage);
  if (unchecked === undefined) {
    return { key: 'coverage', label: checked, icon: new vscode.ThemeIcon('checklist') };
  }
  return {
    key: 'coverage',
    // A narrow view cuts the end off, so the warning comes first.
    label: unchecked,
    description: checked,
    icon: UNCHECKED_ICON,
    iconLabel: 'warning',
    tooltip: () => describeCoverage(coverage),
    isOpen: offers.length > 0,
    children: () => [
      ...offers,
      ...fileGroups(problems),
      ...(coverage.skippedFiles > 0 ? [skippedGroup(coverage.skippedFiles)] : []),
      ...coverage.uncheckedPackages.map(packageGroup),
    ],
  };
}

/** The coverage row lists the unchecked files. Only an error among them gets a row of its own as well. */
export function needsOwnRow(problem: Problem): boolean {
  return problem.severity === 'error' || !(isUncheckedFile(problem) || problem.code === 'resolved');
}

function resolveRows({ resolveOffers = [] }: Coverage): Row[] {
  return [...indexBy(vscode.workspace.isTrusted ? resolveOffers : [], ({ tool }) => [tool])].map(
    ([tool, { length }]) =>
      actionRow(
        'play',
        command(`Resolve with ${tool}`, 'cveLens.resolve', { tool }),
        count(length, 'project'),
      ),
  );
}

function describeCause(problem: Problem): string {
  const { code, severity } = problem;
  const shared = findSharedCause(problem);
  if (shared) {
    return `${shared.title}: run "${shared.command}"`;
  }
  if (code === 'dependency-file-unsupported') {
    return 'Format not supported';
  }
  return severity === 'error' ? 'Could not be read' : 'Not fully checked';
}

function fileGroups(problems: readonly Problem[]): Row[] {
  const groups = indexBy(problems.filter(isUncheckedFile), (problem) => [describeCause(problem)]);
  return [...groups].map(([cause, alike]) => ({
    key: cause,
    label: cause,
    description: count(new Set(alike.map(({ file }) => file)).size, 'file'),
    icon: new vscode.ThemeIcon('files'),
    isOpen: true,
    children: (page) => page.of(alike, uncheckedFileRow),
  }));
}

/** Many projects have a file of the same name, so a row starts with the folder. */
function uncheckedFileRow(problem: Problem & { readonly file: string }): Row {
  return { ...problemRow(problem), label: showPath(problem.file) };
}

function skippedGroup(files: number): Row {
  return {
    key: 'skipped',
    label: 'The dependency check is off',
    description: count(files, 'file'),
    icon: new vscode.ThemeIcon('files'),
    isOpen: true,
    children: () => [actionRow('package', command('Check Dependencies', 'cveLens.checkDependencies'))],
  };
}

function packageGroup({ cause, total, examples }: UncheckedPackages): Row {
  const { title, remedy } = UNCHECKED_CAUSES[cause];
  const step: Row = FIXED_BY_DOWNLOAD.includes(cause)
    ? actionRow('cloud-download', command('Download Advisories', 'cveLens.downloadAdvisories'))
    : { key: 'remedy', label: remedy, icon: new vscode.ThemeIcon('lightbulb') };
  const unlisted: Row = { key: 'unlisted', label: `and ${count(total - examples.length, 'more package')}` };
  return {
    key: cause,
    label: title,
    description: count(total, 'package'),
    icon: new vscode.ThemeIcon('package'),
    tooltip: () => remedy,
    children: () => [step, ...examples.map(packageRow), ...(total > examples.length ? [unlisted] : [])],
  };
}

function packageRow({ name, version, file, line }: InventoryPackage): Row {
  return {
    key: `${file} ${name} ${version ?? ''}`,
    label: version === null ? name : `${name} ${version}`,
    description: `${showPath(file)}:${line}`,
    icon: new vscode.ThemeIcon('circle-small'),
    command: openFile(file, line),
  };
}
