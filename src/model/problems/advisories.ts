import { count, listSome } from '../wording';

interface Packages {
  ecosystem: string;
  names: readonly string[];
}

const HOW_TO_DOWNLOAD = 'Run "cve-lens sync --advisories", or Download Advisories in the editor.';

function notChecked({ names }: Packages): string {
  return `${count(names.length, 'package was', 'packages were')} not checked`;
}

export const ADVISORY_PROBLEMS = {
  'private-packages': (packages: Packages) =>
    `${notChecked(packages)}, as private names are never sent to OSV: ${listSome(packages.names)}.`,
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
  'osv-answer-old': ({ day, cause }: { day: string; cause: string }) =>
    `OSV's answer of ${day} is shown. ${cause}`,
  'advisory-database-old': ({ ecosystem, day }: { ecosystem: string; day: string }) =>
    `The advisory database for ${ecosystem} is from ${day}, over a week old. ${HOW_TO_DOWNLOAD}`,
  'nuget-letter-case': () =>
    'OSV misses a NuGet package whose name is written in another letter case. The advisory database does not.',
};
