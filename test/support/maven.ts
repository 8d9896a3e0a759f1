import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { tempFolder } from './temp';

/** From Debian's `maven`, `libmaven-dependency-plugin-java` and `junit4`. */
const DEBIAN_REPOSITORY = '/usr/share/maven-repo';

const tag = (name: string, content?: string) => (content ? `<${name}>${content}</${name}>` : '');

/** The elements for `group:artifact:version`, of which any part may be empty. */
export function coordinates(id: string) {
  const [group, artifact, version] = id.split(':');
  return tag('groupId', group) + tag('artifactId', artifact) + tag('version', version);
}

export function dependency(
  id: string,
  { exclusions = [], ...fields }: Record<string, string | string[]> = {},
) {
  const excluded = [exclusions].flat().map((each) => tag('exclusion', coordinates(each)));
  const others = Object.entries(fields).map(([name, value]) => tag(name, String(value)));
  return tag('dependency', coordinates(id) + others.join('') + tag('exclusions', excluded.join('')));
}

export const bom = (id: string) => dependency(id, { type: 'pom', scope: 'import' });
export const dependencies = (...items: string[]) => `<dependencies>\n${items.join('\n')}\n</dependencies>`;
export const managed = (...items: string[]) => tag('dependencyManagement', dependencies(...items));
export const parent = (id: string, more = '') => tag('parent', coordinates(id) + more);
export const modules = (...names: string[]) =>
  tag('modules', names.map((name) => tag('module', name)).join(''));
export const properties = (values: Record<string, string>) =>
  tag(
    'properties',
    Object.entries(values)
      .map(([name, value]) => tag(name, value))
      .join(''),
  );
export const PACKAGING_POM = tag('packaging', 'pom');

/** Each part starts a line, and so does each dependency. */
export function pom(id: string, ...parts: string[]) {
  return [`<project><modelVersion>4.0.0</modelVersion>${coordinates(id)}`, ...parts, '</project>\n'].join(
    '\n',
  );
}

export const repositoryIn = (home: string) => path.join(home, '.m2', 'repository');

/** Adds artifacts to a home folder's local repository. Each has the parts of its pom. */
export function install(home: string, artifacts: Record<string, string[]>) {
  for (const [id, parts] of Object.entries(artifacts)) {
    const [group, artifact, version] = id.split(':');
    const folder = path.join(repositoryIn(home), ...group.split('.'), artifact, version);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, `${artifact}-${version}.pom`), pom(id, ...parts));
    fs.writeFileSync(path.join(folder, `${artifact}-${version}.jar`), '');
    const versions = fs.readdirSync(path.dirname(folder)).filter((name) => !name.endsWith('.xml'));
    fs.writeFileSync(
      path.join(folder, '..', 'maven-metadata-local.xml'),
      tag(
        'metadata',
        tag('versioning', tag('versions', versions.map((each) => tag('version', each)).join(''))),
      ),
    );
  }
  return home;
}

/** A home folder whose local repository is a copy of Debian's, with which Maven works offline. */
export function debianMavenHome() {
  const home = tempFolder();
  fs.mkdirSync(path.join(home, '.m2'));
  execFileSync('cp', ['-rL', DEBIAN_REPOSITORY, repositoryIn(home)]);
  return home;
}

/**
 * Runs `mvn dependency:tree` once for a whole build.
 * @returns For a module's folder, the nodes of its tree. Each `path` goes from a direct dependency to the node.
 */
export function mavenTrees(project: string, home: string) {
  const goal = 'org.apache.maven.plugins:maven-dependency-plugin:3.5.0:tree';
  const options = [`-Dmaven.repo.local=${repositoryIn(home)}`, '-DoutputFile=tree.txt'];
  execFileSync('mvn', ['--offline', '--batch-mode', '--quiet', ...options, goal], {
    cwd: project,
    env: { ...process.env, MAVEN_OPTS: `-Duser.home=${home} -XX:TieredStopAtLevel=1` },
    encoding: 'utf8',
  });
  return (module: string) => {
    const [, ...lines] = fs
      .readFileSync(path.join(project, module, 'tree.txt'), 'utf8')
      .trim()
      .split(/\r?\n/);
    const names: string[] = [];
    return lines.map((line) => {
      const indent = line.search(/\w/);
      const [group, artifact, ...rest] = line.slice(indent).split(' ')[0].split(':');
      const name = `${group}:${artifact}`;
      names.splice(indent / 3 - 1, Infinity, name);
      return { name, version: rest.at(-2), scope: rest.at(-1), path: [...names] };
    });
  };
}
