import { listSome, truncate } from '../wording';

export const IMPACT_PROBLEMS = {
  'project-loading': () => 'The dependency files are still being read.',
  'no-dependency-files': () => 'No dependency file was found.',
  'no-package-listed': () => 'No advisory names a package for it, so there is nothing to compare.',
  'ecosystem-not-checked': ({ ecosystems }: { ecosystems: readonly string[] }) =>
    `It names only ${listSome(ecosystems)} packages, which CVE Lens does not check.`,
  'packages-unavailable': (failure: { cause: string; isOffline?: boolean }) =>
    `The list of affected packages is unavailable. ${failure.cause}`,
  'osv-not-asked': () => 'OSV was not asked which packages it affects, as the id may come from the service.',
  'id-replaced': ({ id, replacement }: { id: string; replacement: string }) =>
    `${id} was rejected as a duplicate, so this is the answer for ${replacement}.`,
  'package-version-unknown': ({ name }: { name: string }) =>
    `${name} is used, but its exact version is unknown. Add a lockfile, or pin the version.`,
  'package-not-from-registry': ({ name }: { name: string }) =>
    `${name} is used, but it is not from a registry, so its version can't be compared.`,
  'package-copied': ({ name, replacement }: { name: string; replacement?: string }) =>
    replacement
      ? `${truncate(replacement, 200)} is installed in place of ${name}. If it is a fork, check that it has the fix.`
      : `The project has its own copy of ${name}, so no version can be compared. Check that the copy has the fix.`,
  'advisory-related': ({
    name,
    version,
    advisory,
  }: {
    name: string;
    version: string | null;
    advisory: string;
  }) =>
    `${advisory} affects ${name} ${version ?? ''} and lists this id as related, so the package may contain the vulnerable code.`,
  'go-version-unknown': () =>
    'It affects Go itself, and this file does not specify the Go version that builds the project.',
};
