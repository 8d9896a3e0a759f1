import { count, truncate } from '../wording';

interface Artifacts {
  /** The first one, as `group:artifact:version`. */
  artifact: string;
  others: number;
}

function listArtifacts({ artifact, others }: Artifacts): string {
  return truncate(artifact, 200) + (others > 0 ? ` and ${count(others, 'other artifact')}` : '');
}

/** What can go wrong in a Maven, Gradle or Go build. */
export const BUILD_PROBLEMS = {
  'maven-missing': (missing: Artifacts) =>
    `Some dependencies were not checked, because the local Maven repository does not have ${listArtifacts(missing)}. Run "mvn dependency:resolve" to download what is missing.`,
  'maven-no-version': (open: Artifacts) =>
    `No version was found for ${listArtifacts(open)}. Set it in the POM, or define its property in .mvn/maven.config.`,
  'maven-unreadable': (unreadable: Artifacts & { reason: string }) =>
    `Some dependencies were not checked, because the POM of ${listArtifacts(unreadable)} could not be read. ${unreadable.reason}`,
  'maven-cycle': (cyclic: Artifacts) =>
    `Some dependencies were not checked, because the parents, imports or relocations of ${listArtifacts(cyclic)} form a cycle.`,
  'maven-too-deep': (deep: Artifacts) =>
    `Some dependencies were not checked, because the parents or imports of ${listArtifacts(deep)} are nested deeper than the limit of 50 levels.`,
  'maven-modules-unread': ({ modules }: { modules: readonly string[] }) =>
    `These modules were not checked, because the workspace has no file named pom.xml for them: ${truncate(modules.join(', '), 200)}.`,
  'maven-profiles-inactive': ({ profiles }: { profiles: readonly string[] }) =>
    `The dependencies of inactive profiles were not checked: ${truncate(profiles.join(', '), 200)}. To check a profile, add -P and its id to .mvn/maven.config.`,
  'vendor-outdated': ({ name, others }: { name: string; others: number }) =>
    `vendor/modules.txt disagrees with this file on ${listArtifacts({ artifact: name, others })}. Run "go mod vendor" to update it.`,
  'gradle-lines-invalid': ({ lines }: { lines: number }) =>
    `${count(lines, 'line is', 'lines are')} not in the form group:name:version and could not be checked. Run "gradle dependencies --write-locks" to write the file again.`,
  'gradle-keys-trusted': () =>
    'Gradle may leave packages signed with a trusted key out of this file. Run "gradle --write-verification-metadata sha256" to list all of them.',
};
