import { type Coverage, describeUncheckedPackages } from '../../model/coverage';
import { indexBy } from '../../base/lists';
import { describeProblem, describeProblemAt, type Problem, type ProblemCode } from '../../model/problems';
import { count, formatNumber } from '../../model/wording';

const MAX_NAMED_FILES = 3;
const MAX_LINES_PER_CODE = 3;

/** The coverage lists the same packages, and has the remedy. */
const IN_COVERAGE: readonly ProblemCode[] = ['private-packages', 'version-not-comparable'];

type ShowPath = (file: string) => string;

/** What went wrong and what was not checked, in a few lines however many files and packages it concerns. */
export function problemLines(problems: readonly Problem[], coverage: Coverage, showPath: ShowPath): string[] {
  const byCode = indexBy(problems, ({ code }) => (IN_COVERAGE.includes(code) ? [] : [code]));
  return [
    ...[...byCode.values()].flatMap((group) => linesOfCode(group, showPath)),
    ...coverage.uncheckedPackages
      // Its problem names the cause, which decides the remedy.
      .filter(({ cause }) => cause !== 'no-advisories')
      .map((group) => `Not checked. ${describeUncheckedPackages(group)}`),
  ];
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
