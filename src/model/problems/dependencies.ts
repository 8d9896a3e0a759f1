import { count, listSome, truncate } from '../wording';

/** The first difference between a manifest and its lockfile. */
interface Outdated {
  name: string;
  lockedVersion?: string;
  others: number;
  command?: string;
}

/** ` Run "npm install" to update it.` Empty if no command would help. */
function advise(command: string | undefined, purpose: string): string {
  return command ? ` Run "${command}" to ${purpose}.` : '';
}

export const DEPENDENCY_PROBLEMS = {
  'dependency-file-unreadable': ({ cause }: { cause: string }) =>
    `Its dependencies were not checked. ${cause}`,
  'dependency-file-unsupported': ({ ecosystem }: { ecosystem: string }) =>
    `CVE Lens does not read this ${ecosystem} file, so its dependencies were not checked. Add a scanner report that covers it.`,
  'lockfile-missing': ({ command }: { command?: string }) =>
    `There is no lockfile, so version ranges and transitive dependencies were not checked.${advise(command, 'write one')}`,
  'lockfile-unreadable': () => 'Its lockfile could not be read, so its version ranges were not checked.',
  'lockfile-outdated': ({ name, lockedVersion, others, command }: Outdated) => {
    const first = lockedVersion
      ? `has ${name} ${lockedVersion}, which this file does not allow`
      : `does not have ${name}`;
    const more = others > 0 ? ` (and ${count(others, 'more difference')})` : '';
    return `The lockfile is outdated: it ${first}${more}.${advise(command, 'update it')}`;
  },
  'extra-unlocked': ({ name }: { name: string }) =>
    `The lockfile does not have the optional dependency ${truncate(name, 200)}, so its dependencies were not checked. Lock all extras.`,
  'lockfile-incomplete': ({ name, others, command }: { name: string; others: number; command?: string }) => {
    const more = others > 0 ? ` (and ${count(others, 'more package')})` : '';
    return `The lockfile is incomplete: it needs ${truncate(name, 200)}${more}, but has no entry for it.${advise(command, 'write it again')}`;
  },
  'lockfile-cut-off': ({ command }: { command?: string }) =>
    `The lockfile ends too early, so packages may be missing.${advise(command, 'write it again')}`,
  'lockfile-stray': () =>
    "This lockfile is damaged, but the workspace's lockfile covers this folder. Delete it if nothing uses it.",
  'pins-only': ({ command }: { command?: string }) =>
    `Its versions are pinned, but nothing shows that it has the transitive dependencies too.${advise(command, 'list them')}`,
  'declared-only': () => 'Only the packages that it names are known.',
  'versions-not-pinned': ({ unpinned }: { unpinned: number }) =>
    `${count(unpinned, 'dependency has', 'dependencies have')} no exact version and could not be checked. Pin the versions, for example with "pip freeze".`,
  'dependencies-dynamic': () =>
    'Its dependencies are set by the build, and were not checked. List them in a requirements.txt, for example with "pip freeze".',
  'requirements-invalid': ({ lines }: { lines: number }) =>
    `${count(lines, 'line is', 'lines are')} not valid and could not be checked. A requirement should look like name==1.2.3.`,
  'sbom-incomplete': ({ aggregate }: { aggregate: string }) =>
    `This SBOM gives its own completeness as "${truncate(aggregate, 60)}", so packages may be missing. Create it again from a complete project.`,
  'sbom-packages-unsupported': ({ packages, types }: { packages: number; types: readonly string[] }) =>
    `${count(packages, 'package')} (${truncate(types.join(', '), 100)}) can't be checked by CVE Lens. Scan this SBOM with a tool such as Trivy or Grype, and add its report.`,
  'base-images-unchecked': ({ images: [first = '', ...others] }: { images: readonly string[] }) => {
    const more = others.length > 0 ? ` Do the same for ${listSome(others)}.` : '';
    return `The base image was not checked. Run "trivy image --format json --output trivy.json ${first}" to add a report for it.${more}`;
  },
  'include-unreadable': ({ included, cause }: { included: string; cause: string }) =>
    `It includes ${included}, which was not checked. ${cause}`,
  'include-cycle': ({ included }: { included: string }) =>
    `It includes ${included}, which includes this file again. Remove one of the two lines.`,
};
