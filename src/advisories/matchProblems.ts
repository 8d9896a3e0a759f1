import { minBy } from 'es-toolkit';
import type { InventoryPackage } from '../model/inventory';
import { indexBy } from '../base/lists';
import type { Problem } from '../model/problems';
import { DAY, formatDay } from '../base/time';
import { isComparable } from '../ecosystems/versions';
import type { OsvResult } from './askOsv';
import type { MatchResult, NotChecked } from './matchResult';

const MAX_DATABASE_AGE_MS = 7 * DAY;

/** One problem for each file, ecosystem and cause. */
export function notCheckedProblems(notChecked: readonly NotChecked[]): Problem[] {
  const groups = indexBy(notChecked, ({ package: used, cause }) => [
    `${cause} ${used.ecosystem} ${used.file}`,
  ]);
  return [...groups.values()].flatMap((group) => {
    const packages = group.map((each) => each.package);
    return group[0] ? [notCheckedProblem(group[0], packages)] : [];
  });
}

function notCheckedProblem(first: NotChecked, packages: readonly InventoryPackage[]): Problem {
  const { ecosystem, file, line } = first.package;
  const names = [...new Set(packages.map(({ name, version }) => `${name} ${version ?? ''}`.trim()))];
  const about = { ecosystem, file, names };
  switch (first.cause) {
    case 'private':
      return { ...about, line, code: 'private-packages', severity: 'note' };
    case 'no-database': {
      const { isOffline } = first;
      const severity = isOffline ? 'error' : 'warning';
      return { ...about, isOffline, code: 'no-advisory-database', severity, isUnread: true };
    }
    case 'osv-failed':
    case 'database-failed':
      return { ...about, cause: first.detail, code: 'advisories-unavailable', severity: 'error' };
    case 'version-not-comparable': {
      // When only an advisory's ranges are at fault, there is nothing that the user could change to pass a gate.
      const hasInvalidVersion = packages.some(({ version }) => !isComparable(ecosystem, version ?? ''));
      const severity = hasInvalidVersion ? 'warning' : 'note';
      return { ...about, line, code: 'version-not-comparable', severity, isUnread: true };
    }
  }
}

/** What OSV's answers about the packages of one file lack. */
export function osvProblems(file: string, results: readonly OsvResult[]): Problem[] {
  const problems: Problem[] = [];
  const missing = results.flatMap(({ missingRecords }) => missingRecords);
  if (missing[0]) {
    const ids = [...new Set(missing.map(({ id }) => id))];
    problems.push({
      file,
      ids,
      cause: missing[0].cause,
      code: 'advisory-details-unavailable',
      severity: 'error',
    });
  }
  const oldest = minBy(
    results.flatMap(({ stale }) => stale ?? []),
    ({ fetchedAt }) => fetchedAt,
  );
  if (oldest) {
    const { cause, fetchedAt } = oldest;
    problems.push({ file, cause, day: formatDay(fetchedAt), code: 'osv-answer-old', severity: 'note' });
  }
  return problems;
}

export function oldDatabaseProblems(databases: MatchResult['databases']): Problem[] {
  return databases
    .filter(({ asOf }) => Date.now() - asOf > MAX_DATABASE_AGE_MS)
    .map(({ ecosystem, asOf }) => ({
      ecosystem,
      day: formatDay(asOf),
      code: 'advisory-database-old',
      severity: 'note',
    }));
}
