import { readdir } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { dropWhile } from 'es-toolkit';
import yauzl from 'yauzl';
import type { PackageNode } from '../../model/graph';
import { WITH_SUBPACKAGES } from '../../syntax/source/jvm';
import type { SourceRules } from '../sourceRules';
import { findMavenHome } from './mavenHome';

/** One folder's name, so that coordinates can't lead out of the repository. */
const SEGMENT = /^\w[\w.+~-]*$/;

/** Well-known artifacts whose packages can't be told from their coordinates. */
const PACKAGES: Partial<Record<string, string>> = {
  'com.google.guava:guava': 'com.google.common',
  'com.google.code.gson:gson': 'com.google.gson',
  'com.google.protobuf:protobuf-java': 'com.google.protobuf',
  'com.h2database:h2': 'org.h2',
  'com.squareup.okhttp3:okhttp': 'okhttp3',
  'junit:junit': 'org.junit',
  'log4j:log4j': 'org.apache.log4j',
  'io.netty:netty-codec-http': 'io.netty.handler.codec.http',
  'io.netty:netty-codec-http2': 'io.netty.handler.codec.http2',
  'org.apache.httpcomponents:httpclient': 'org.apache.http.client',
  'org.apache.struts:struts2-core': 'org.apache.struts2',
  'org.apache.tomcat.embed:tomcat-embed-core': 'org.apache.catalina',
  'org.springframework:spring-webflux': 'org.springframework.web.reactive',
  'org.springframework:spring-webmvc': 'org.springframework.web.servlet',
};

export const MAVEN_SOURCE: SourceRules = {
  language: 'jvm',
  readNames: () =>
    Promise.resolve({
      findNames: async (node) => ({ imports: (await readJarPackages(node)) ?? guessPackages(node.name) }),
    }),
  // Whatever is on the class path can be loaded by its name or as a service.
  judgeWithoutImport: () => Promise.resolve({ kind: null, doubt: { code: 'loaded-by-tool' } }),
};

/** From the jar that Maven or Gradle has downloaded, if there is one. */
async function readJarPackages({ name, version }: PackageNode): Promise<string[] | undefined> {
  const [group = '', artifact = ''] = name.split(':');
  if (!version || ![group, artifact, version].every((part) => SEGMENT.test(part))) {
    return undefined;
  }
  const gradleHome = process.env.GRADLE_USER_HOME ?? path.join(os.homedir(), '.gradle');
  const cached = path.join(gradleHome, 'caches', 'modules-2', 'files-2.1', group, artifact, version);
  const folders = [
    path.join(findMavenHome(os.homedir()).repository, ...group.split('.'), artifact, version),
    ...(await readdir(cached).catch(() => [])).map((hash) => path.join(cached, hash)),
  ];
  for (const folder of folders) {
    const packages = await listPackages(path.join(folder, `${artifact}-${version}.jar`)).catch(
      () => undefined,
    );
    if (packages) {
      return packages;
    }
  }
  return undefined;
}

async function listPackages(jar: string): Promise<string[]> {
  const packages = new Set<string>();
  for await (const { fileName } of (await yauzl.openPromise(jar)).eachEntry()) {
    const folder = /^([\w/]+)\/[^/]+\.class$/.exec(fileName)?.[1];
    if (folder) {
      packages.add(folder.replaceAll('/', '.'));
    }
  }
  return [...packages];
}

/** By custom, a package is the group and the words of the artifact that the group lacks. */
function guessPackages(name: string): string[] {
  const [written = '', artifact = ''] = name.split(':');
  const group = written.startsWith('commons-') ? 'org.apache.commons' : written;
  const rest = dropWhile(artifact.split('-'), (word) => group.includes(word)).join('.');
  // The group's other artifacts are below the package of its API.
  if (rest === 'api') {
    return [group, `${group}.api${WITH_SUBPACKAGES}`];
  }
  const guesses = rest ? [group, group.replace(/\.core$/, '')].map((start) => `${start}.${rest}`) : [group];
  return [...new Set(PACKAGES[name] ? [PACKAGES[name]] : guesses)].map((each) => each + WITH_SUBPACKAGES);
}
