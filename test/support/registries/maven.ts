import { createHash } from 'node:crypto';
import { dependencies, dependency, managed, PACKAGING_POM, pom } from '../maven';
import { type Published, type Releases, startRegistry, zip } from './registry';

/** A name is `group:artifact`. With `manifest: { bom: true }`, a release manages its dependencies. */
function serve(name: string, releases: Published[]) {
  const [group, artifact] = name.split(':');
  const folder = `${group.replaceAll('.', '/')}/${artifact}`;
  const versions = releases.map(({ version }) => `<version>${version}</version>`).join('');
  const files = {
    [`${folder}/maven-metadata.xml`]: `<metadata><groupId>${group}</groupId><artifactId>${artifact}</artifactId><versioning><versions>${versions}</versions></versioning></metadata>`,
  };
  for (const release of releases) {
    const items = Object.entries(release.dependencies).map(([other, at]) => dependency(`${other}:${at}`));
    const parts = release.manifest?.bom ? [PACKAGING_POM, managed(...items)] : [dependencies(...items)];
    const stem = `${folder}/${release.version}/${artifact}-${release.version}`;
    files[`${stem}.pom`] = pom(`${name}:${release.version}`, ...parts);
    files[`${stem}.jar`] = zip({ 'META-INF/MANIFEST.MF': 'Manifest-Version: 1.0\n' });
  }
  for (const [file, content] of Object.entries(files)) {
    files[`${file}.sha1`] = createHash('sha1').update(content).digest('hex');
  }
  return files;
}

const QUICK_START = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';

/** Debian's repository stands in for the central one, and has the plugins. */
const mavenSettings = (folder: string) => `<settings>
  <mirrors><mirror><id>debian</id><mirrorOf>*,!test</mirrorOf><url>file:///usr/share/maven-repo</url></mirror></mirrors>
  <profiles><profile><id>test</id><repositories>
    <repository><id>test</id><url>file://${folder}</url><releases><updatePolicy>always</updatePolicy></releases></repository>
  </repositories></profile></profiles>
  <activeProfiles><activeProfile>test</activeProfile></activeProfiles>
</settings>`;

/** Every project gets the registry as its repository, so a test's build script names none. */
const gradleSettings = (folder: string) =>
  `allprojects { repositories { maven { url = uri('file://${folder}') } } }`;

export const mavenRegistry = (releases: Releases, tool: 'mvn' | 'gradle' = 'mvn') =>
  startRegistry(
    {
      programs: [tool],
      serve,
      settings: ({ folder, home }) => ({
        home: {
          '.m2/settings.xml': mavenSettings(folder),
          '.gradle/init.gradle': gradleSettings(folder),
          '.gradle/gradle.properties': `org.gradle.daemon=false\norg.gradle.jvmargs=${QUICK_START}\n`,
        },
        env: {
          // Java takes the home folder from the user's account, not from HOME.
          MAVEN_OPTS: `-Duser.home=${home} ${QUICK_START}`,
          GRADLE_OPTS: QUICK_START,
          GRADLE_USER_HOME: `${home}/.gradle`,
        },
      }),
    },
    releases,
  );
