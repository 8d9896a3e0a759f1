import os from 'node:os';
import path from 'node:path';
import { indexBy } from '../../../base/lists';
import { LOCAL_DISK } from '../../../workspace/disk';
import type { ScratchCopy } from '../../../workspace/runner/scratchCopy';
import { ToolError } from '../../../workspace/runner/toolRunner';
import type { ToolFiles } from '../../../workspace/runner/toolFiles';
import { MAX_DEPENDENCY_FILE_BYTES } from '../../limits';
import { NOTHING_TO_LOCK } from '../../managers';
import { findFolderAbove, type Resolver, type ToolAnswer, type ToolPackage } from '../../resolver';
import type { TrialTool } from '../../trialTool';
import { isCoordinates } from '../gradle/library';
import { findMavenHome } from '../mavenHome';
import { type BuildCommand, buildRun, pinnedProgram } from './jvm';

const FILES: ToolFiles = {
  below: ['pom.xml', '.mvn/**', 'mvnw', 'mvnw.cmd'],
  above: ['pom.xml', '.mvn/maven.config', '.mvn/jvm.config', '.mvn/extensions.xml', '.mvn/settings.xml'],
  home: ['.m2/settings.xml'],
  references: {
    in: ['*.xml', 'maven.config'],
    pattern: String.raw`(?:<(?:module|subproject|relativePath|systemPath|exists|missing)>\s*|(?:^|\s)(?:-s|--settings)[\s=]*)([^<\s]+)`,
  },
};

const PLUGIN = 'org.apache.maven.plugins:maven-dependency-plugin:3.5.0';
const OUTPUT = 'cve-lens.tgf';
const UNREAD_POM = /The POM for ([^\s:]+:[^\s:]+):\S*?([^\s:]+) is (?:missing|invalid)/g;

/** Modules need each other, so Maven has to start at the top of the build. */
async function findAggregator(folder: string): Promise<string> {
  const listsFolder = (text: string, above: string): boolean =>
    above !== folder &&
    [...text.matchAll(/<(?:module|subproject)>\s*([^<]+?)(?:\/pom\.xml)?\s*</g)].some(
      ([, name = '']) => path.resolve(above, name) === folder,
    );
  const parent = await findFolderAbove(folder, 'pom.xml', listsFolder);
  return parent ? findAggregator(parent) : folder;
}

async function mavenCommand(project: string, goal: string, ...args: string[]): Promise<BuildCommand> {
  const folder = await findAggregator(project);
  return {
    program: pinnedProgram(folder, 'mvn', 'mvnw.cmd', '.mvn/wrapper/maven-wrapper.properties'),
    args: ['--batch-mode', `${PLUGIN}:${goal}`, ...args],
    env: { MAVEN_BASEDIR: undefined, MAVEN_PROJECTBASEDIR: undefined },
    folder,
  };
}

export const resolveWithMaven: Resolver = async ({ folder }) => {
  const command = await mavenCommand(folder, 'tree', '-DoutputType=tgf', `-DoutputFile=${OUTPUT}`);
  return buildRun('Maven', FILES, command, readTrees);
};

async function readTrees(copy: ScratchCopy, command: BuildCommand): Promise<ToolAnswer[]> {
  const { stdout, lastLines } = await copy.run(command);
  // A missing POM is only a warning, and the project's own settings can turn those off.
  if (!stdout.includes('BUILD SUCCESS')) {
    const summary = 'Maven is set to hide its warnings, so a missing dependency would go unnoticed.';
    throw new ToolError('failed', summary, lastLines);
  }
  const unread = new Set([...stdout.matchAll(UNREAD_POM)].map(([, name, version]) => `${name}:${version}`));
  const poms = [...copy.originals.keys()].filter((file) => path.basename(file) === 'pom.xml');
  const trees = await Promise.all(
    poms.map(async (manifest) => ({
      manifest,
      nodes: readTree((await copy.read(path.join(manifest, '..', OUTPUT))) ?? ''),
    })),
  );
  const id = ({ name, version }: ToolPackage): string => `${name}:${version}`;
  const modules = new Set(trees.flatMap(({ nodes }) => nodes.slice(0, 1).map(id)));
  return trees
    .filter(({ nodes }) => nodes.length > 0)
    .map(({ manifest, nodes: [, ...nodes] }) => ({
      manifest,
      packages: nodes.map((each) => (modules.has(id(each)) ? { ...each, source: 'workspace' } : each)),
      unresolved: nodes.map(id).filter((each) => unread.has(each)),
    }));
}

/** Trivial Graph Format. A node is `KEY group:artifact:type[:classifier]:version:scope`, and the first has no scope. */
function readTree(text: string): ToolPackage[] {
  const [nodeLines = '', edgeLines = ''] = text.split(/^#\s*$/m);
  const children = indexBy(edgeLines.matchAll(/^(\S+) (\S+)/gm), ([, from]) => [from]);
  const nodes = [...nodeLines.matchAll(/^(\S+) (\S+)/gm)];
  const direct = new Set(children.get(nodes[0]?.[1])?.map(([, , to]) => to));
  return nodes.map(([, key = '', coordinates = ''], at) => {
    const [group, artifact, ...rest] = coordinates.split(':');
    const scope = at > 0 ? rest.pop() : undefined;
    return {
      name: `${group}:${artifact}`,
      version: rest.at(-1) ?? null,
      source: 'registry',
      dev: scope === 'test',
      direct: direct.has(key),
      keys: [key],
      needs: children.get(key)?.map(([, , to = '']) => ({ key: to })),
    };
  });
}

export const MAVEN_TRIAL: TrialTool = {
  files: FILES,
  ...NOTHING_TO_LOCK,
  async listReleases({ copy, folder }, name) {
    // No goal lists versions. A range that none is in makes Maven fetch the lists into its local repository.
    await copy.tryRun(
      await mavenCommand(
        folder,
        'get',
        '--non-recursive',
        '--update-snapshots',
        `-Dartifact=${name}:[999999999,)`,
      ),
    );
    return listCachedVersions(name).map((version) => ({ version }));
  },
};

export function listCachedVersions(name: string): string[] {
  const [group = '', artifact = ''] = name.split(':');
  const place = path.join(findMavenHome(os.homedir()).repository, ...group.split('.'), artifact);
  const text = (isCoordinates(name) ? LOCAL_DISK.list(place) : [])
    .filter((file) => /^maven-metadata-(?!local\.).*\.xml$/.test(file))
    .map((file) => LOCAL_DISK.read(path.join(place, file), MAX_DEPENDENCY_FILE_BYTES))
    .join('');
  return [...new Set(text.match(/(?<=<version>)[^<]+/g))];
}
