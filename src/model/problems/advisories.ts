import type { DataAge } from '../age';
import { count, listSome, formatAge } from '../wording';

interface Packages {
  ecosystem: string;
  names: readonly string[];
}

interface OldDatabase {
  ecosystem: string;
  age: DataAge;
  isImported: boolean;
  /** Why a downloaded one could not be updated. */
  cause?: string;
}

const HOW_TO_DOWNLOAD = 'Run "cve-lens sync --advisories", or Download Advisories in the editor.';

function notChecked({ names }: Packages): string {
  return `${count(names.length, 'package was', 'packages were')} not checked`;
}

export const ADVISORY_PROBLEMS = {
  'private-packages': (packages: Packages) =>
    `${notChecked(packages)}, as private names are never sent to OSV: ${listSome(packages.names)}.`,
  'registry-settings-unreadable': ({ ecosystem, cause }: { ecosystem: string; cause: string }) =>
    `It could not be read, so every ${ecosystem} name that it may make private is held back from OSV. ${cause}`,
  'no-advisory-database': (packages: Packages & { isOffline: boolean }) =>
    `${notChecked(packages)}: there is no advisory database for ${packages.ecosystem}, and ` +
    `${packages.isOffline ? 'CVE Lens is set to work offline' : 'the OSV check is off'}. ${HOW_TO_DOWNLOAD}`,
  'advisories-unavailable': (packages: Packages & { cause: string }) =>
    `${notChecked(packages)}. ${packages.cause}`,
  'version-not-comparable': ({ names }: Packages) =>
    `It is unknown whether ${count(names.length, 'package is', 'packages are')} affected, ` +
    `as the version can't be compared with an advisory's: ${listSome(names)}.`,
  'advisory-details-unavailable': ({ ids, cause }: { ids: readonly string[]; cause: string }) =>
    `The CVEs and fixes of ${count(ids.length, 'advisory', 'advisories')} are unknown. ${cause}`,
  'osv-answer-old': ({ age, cause }: { age: DataAge; cause: string }) =>
    age.isTooOld
      ? `OSV's stored answer is from ${formatAge(age)}, which is over the age limit. ${cause} ` +
        `Check again when OSV can be reached, or use the advisory database. ${HOW_TO_DOWNLOAD}`
      : `OSV's answer of ${age.day} is shown. ${cause}`,
  'advisory-database-old': ({ ecosystem, age, isImported, cause }: OldDatabase) =>
    `The advisory database for ${ecosystem} is from ${formatAge(age)}${age.isTooOld ? ', which is over the age limit' : ''}. ` +
    (isImported
      ? 'Import a newer one with "cve-lens sync --advisories --from DIR", or download it with "cve-lens sync --advisories".'
      : `It could not be updated. ${cause ?? ''} ${HOW_TO_DOWNLOAD}`),
  'nuget-letter-case': () =>
    'OSV misses a NuGet package whose name is written in another letter case. The advisory database does not.',
};
