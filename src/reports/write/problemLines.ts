import path from 'node:path';
import { type Coverage, describeUncheckedPackages } from '../../model/coverage';
import { indexBy } from '../../base/lists';
import { describeProblem, describeProblemAt, type Problem, type ProblemCode } from '../../model/problems';
import { count, formatNumber } from '../../model/wording';
import { findSharedCause } from '../../model/project';

const MAX_NAMED_FILES = 3;
const MAX_NAMED_FOLDERS = 20;
const MAX_LINES_PER_CODE = 3;

/** The coverage lists the same packages, and has the remedy. */
const IN_COVERAGE: readonly ProblemCode[] = ['private-packages', 'version-not-comparable'];

type ShowPath = (file: string) => string;

/** What went wrong and what was not checked, in a few lines however many files and packages it concerns. */
export function problemLines(problems: readonly Problem[], coverage: Coverage, showPath: ShowPath): string[] {
  return [
    ...linesByCause(
      problems.filter(({ code }) => !IN_COVERAGE.includes(code)),
      showPath,
    ),
    ...coverage.uncheckedPackages
      // Its problem names the cause, which decides the remedy.
      .filter(({ cause }) => cause !== 'no-advisories')
      .map((group) => `Not checked. ${describeUncheckedPackages(group)}`),
  ];
}

/** Each cause once, with the files or projects that have it. */
export function linesByCause(problems: readonly Problem[], showPath: ShowPath): string[] {
  const byCause = indexBy(problems, (problem) => [
    `${problem.code} ${findSharedCause(problem)?.command ?? ''}`,
  ]);
  return [...byCause.values()].flatMap((group) => {
    const cause = group[0] && findSharedCause(group[0]);
    const folders = [
      ...new Set(
        group.map(({ file = '', commandFolder = path.dirname(file) }) => showPath(commandFolder) || '.'),
      ),
    ];
    if (!cause || group.length === 1) {
      return linesOfCode(group, showPath);
    }
    const more = folders.length - MAX_NAMED_FOLDERS;
    const named =
      folders.slice(0, MAX_NAMED_FOLDERS).join(', ') + (more > 0 ? ` and ${formatNumber(more)} more` : '');
    const where =
      folders.length > 1
        ? `each of these ${count(folders.length, 'folder')}: ${named}`
        : `the folder "${named}"`;
    return `${cause.title}. Run "${cause.command}" in ${where}.`;
  });
}

function linesOfCode(problems: readonly Problem[], showPath: ShowPath): string[] {
  const groups = [...indexBy(problems, (problem) => [describeProblem(problem)])];
  // Each error has a cause of its own, and so has each entry that does not count.
  const isShortened = problems.every(
    ({ code, severity, file }) => severity !== 'error' && file !== undefined && code !== 'entry-not-counted',
  );
  const rest = isShortened ? groups.splice(MAX_LINES_PER_CODE).flatMap(([, group]) => group) : [];
  const lines = groups.map(([message, group]) => {
    const [first] = group;
    return first && (group.length === 1 || first.file === undefined)
      ? describeProblemAt(first, showPath)
      : `${listProblemFiles(group, showPath)}: ${message}`;
  });
  return rest.length > 0
    ? [...lines, `${count(rest.length, 'more problem')} of this kind: ${listProblemFiles(rest, showPath)}.`]
    : lines;
}

function listProblemFiles(problems: readonly Problem[], showPath: ShowPath): string {
  const files = [...new Set(problems.flatMap(({ file }) => file ?? []))];
  const more = files.length - MAX_NAMED_FILES;
  const named = files.slice(0, MAX_NAMED_FILES).map((file) => showPath(file) || '.');
  return named.join(', ') + (more > 0 ? ` and ${formatNumber(more)} more` : '');
}
