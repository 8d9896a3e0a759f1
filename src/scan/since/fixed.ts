import path from 'node:path';
import { isCounted, type RatedFinding } from '../../model/findings';
import type { InputFiles } from '../inputFiles';
import { toOccurrence, type Occurrences, sharesId } from './occurrences';

/** Among the earlier findings with no counterpart, those that are known to be gone. One that can no longer be checked is not fixed. */
export function fixedFindings(
  earlier: readonly RatedFinding[],
  now: Occurrences,
  files: InputFiles,
): RatedFinding[] {
  const { inventory, coverage, problems } = now.result;
  if (problems.some(({ code }) => code === 'origin-failed')) {
    return [];
  }
  const unread = new Set(
    inventory.files
      .filter(({ status }) => status !== 'read')
      .map(({ file, ecosystem }) => `${ecosystem} ${path.dirname(file)}`),
  );
  const readReports = new Set(files.reports.map(({ file }) => file));
  coverage.uncheckedFiles.forEach((file) => readReports.delete(file));
  const lacksAdvisories = coverage.uncheckedPackages.some(({ cause }) => cause === 'no-advisories');
  const unchecked = new Set(
    coverage.uncheckedPackages.flatMap(({ examples }) => examples.map(({ name, file }) => `${name} ${file}`)),
  );

  return earlier.filter(isCounted).filter((rated) => {
    const { ecosystem, file, reports, matches } = rated;
    const own = toOccurrence(rated);
    const remaining = now.inPlace(own);
    const isUnknown =
      (file !== null && unread.has(`${ecosystem} ${path.dirname(file)}`)) ||
      unchecked.has(`${rated.packageName} ${file}`) ||
      remaining.some(
        ({ version, rated: other }) =>
          !other && (lacksAdvisories || version === null || version === own.version),
      ) ||
      (matches.every(({ report }) => report !== null) && !reports.some((report) => readReports.has(report)));
    const isStillReported = remaining.some((each) => each.rated && sharesId(each.rated, rated));
    return !isUnknown && !isStillReported;
  });
}
