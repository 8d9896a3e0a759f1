import type { InventoryPackage } from '../model/inventory';
import { indexBy } from '../base/lists';
import type { Problem } from '../model/problems';
import { isComparable } from '../ecosystems/versions';
import type { OsvResult } from './askOsv';
import type { NotChecked } from './matchResult';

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
      const hasInvalidVersion = packages.some(
        ({ version }) => version !== null && !isComparable(ecosystem, version),
      );
      const severity = hasInvalidVersion ? 'warning' : 'note';
      return { ...about, line, code: 'version-not-comparable', severity, isUnread: true };
    }
  }
}

/** The records that OSV did not give, for the packages of one file. */
export function missingRecordProblems(file: string, results: readonly OsvResult[]): Problem[] {
  const missing = results.flatMap(({ missingRecords }) => missingRecords);
  const ids = [...new Set(missing.map(({ id }) => id))];
  return missing[0]
    ? [{ file, ids, cause: missing[0].cause, code: 'advisory-details-unavailable', severity: 'error' }]
    : [];
}
