import { readFile } from 'node:fs/promises';
import path from 'node:path';
import * as v from 'valibot';
import { indexBy } from '../../../base/lists';
import { parseOrUndefined, validate } from '../../../base/validate';
import { foldersUpFrom, tryStat } from '../../../workspace/paths';
import type { ScratchCopy } from '../../../workspace/runner/scratchCopy';
import { ToolError } from '../../../workspace/runner/toolRunner';
import type { ToolFiles } from '../../../workspace/runner/toolFiles';
import { QUOTED_PATH, type Resolver, type ToolAnswer, type ToolPackage } from '../../resolver';
import { isDevelopment } from '../gradle/configurations';
import type { TrialTool } from '../../trialTool';
import { type BuildCommand, buildRun, pinnedProgram } from './jvm';
import { GRAPH_TASK, INIT_SCRIPT_TEXT, VERSIONS_TASK } from './gradleScript';

const SCRIPTS = ['*.gradle', '*.gradle.kts'];

const SETTINGS = ['settings.gradle', 'settings.gradle.kts'];

const FILES: ToolFiles = {
  below: [
    ...SCRIPTS,
    ...[
      '{gradle,local,version,versions}.properties',
      'versions.{props,lock}',
      '*.versions.toml',
      '*.lockfile',
    ],
    ...['gradle/**', 'gradlew', 'gradlew.bat', 'AndroidManifest.xml'],
    // Gradle compiles the build's own plugins before it resolves anything.
    '{buildSrc,build-logic,buildLogic,build-conventions,build-plugins}/**/src/main/**',
  ],
  top: SETTINGS,
  home: ['.gradle/gradle.properties', '.gradle/init.gradle', '.gradle/init.gradle.kts'],
  references: { in: SCRIPTS, pattern: QUOTED_PATH },
};

const INIT_SCRIPT = 'cve-lens.init.gradle';

const Edge = v.object({
  configuration: v.string(),
  from: v.nullable(v.string()),
  to: v.string(),
  name: v.string(),
  version: v.string(),
  isProject: v.boolean(),
});
const ProjectGraph = v.object({ script: v.string(), edges: v.array(Edge), unresolved: v.array(v.string()) });

function findSettingsFolder(folder: string): string {
  const hasSettings = (each: string): boolean => SETTINGS.some((name) => tryStat(path.join(each, name)));
  return (
    foldersUpFrom(folder).find((each) => path.basename(each) === 'buildSrc' || hasSettings(each)) ?? folder
  );
}

function gradleCommand(project: string, ...args: string[]): BuildCommand {
  const folder = findSettingsFolder(project);
  return {
    program: pinnedProgram(folder, 'gradle', 'gradlew.bat', 'gradle/wrapper/gradle-wrapper.properties'),
    // As properties, since older versions refuse the flags that they don't know.
    args: [
      '--no-daemon',
      '--quiet',
      '-Dorg.gradle.configuration-cache=false',
      '-Dorg.gradle.unsafe.isolated-projects=false',
      '--init-script',
      INIT_SCRIPT,
      ...args,
    ],
    folder,
  };
}

export const resolveWithGradle: Resolver = ({ folder }) =>
  buildRun('Gradle', FILES, gradleCommand(folder, GRAPH_TASK), readGraphs);

/** The lines that a task of the init script wrote. */
async function runTask(copy: ScratchCopy, command: BuildCommand): Promise<string[]> {
  const output = copy.tempPath(crypto.randomUUID());
  await copy.write(path.join(command.folder, INIT_SCRIPT), INIT_SCRIPT_TEXT);
  await copy.run({ ...command, env: { ...command.env, RESULT_FILE: output } });
  return (await readFile(output, 'utf8').catch(() => '')).split('\n').filter(Boolean);
}

async function readGraphs(copy: ScratchCopy, command: BuildCommand): Promise<ToolAnswer[]> {
  const lines = await runTask(copy, command);
  const graphs = lines
    .map((line) => validate(ProjectGraph, parseOrUndefined(line), 'tool', 'Gradle wrote an unexpected graph'))
    .map((graph) => ({ ...graph, script: copy.originalPath(graph.script) }));
  const files = [...copy.originals.keys()].filter((file) =>
    /\.(gradle|gradle\.kts|versions\.toml)$/.test(file),
  );
  const scripts = new Set(graphs.map(({ script }) => script).filter((script) => copy.originals.has(script)));
  const root = command.folder;
  const inRoot = files.filter((file) => path.dirname(file) === root);
  // A project without a script of its own is set up by the root's.
  const rootScript =
    inRoot.find((file) => scripts.has(file)) ??
    inRoot.find((file) => /^settings\./.test(path.basename(file)));
  const byScript = indexBy(graphs, ({ script }) => [scripts.has(script) ? script : rootScript]);
  // What a catalog or an applied script declares is in the graphs of the projects that use it.
  const builtFolders = new Set([root, ...[...scripts].map((script) => path.dirname(script))]);
  const foreignFolders = new Set(
    files
      .filter((file) => /^(build|settings)\.gradle/.test(path.basename(file)))
      .map((file) => path.dirname(file))
      .filter((folder) => !builtFolders.has(folder)),
  );
  const isInBuild = (file: string): boolean =>
    builtFolders.has(
      foldersUpFrom(file).find((folder) => builtFolders.has(folder) || foreignFolders.has(folder)) ?? '',
    );
  return (graphs.length > 0 ? files.filter((file) => scripts.has(file) || isInBuild(file)) : []).map(
    (manifest) => {
      const own = byScript.get(manifest) ?? [];
      return {
        manifest,
        packages: toPackages(own.flatMap(({ edges }) => edges)),
        unresolved: [...new Set(own.flatMap(({ unresolved }) => unresolved))],
      };
    },
  );
}

function toPackages(edges: readonly v.InferOutput<typeof Edge>[]): ToolPackage[] {
  const outgoing = indexBy(edges, ({ from }) => [from]);
  return [...indexBy(edges, ({ to }) => [to])].flatMap(([key, incoming]) =>
    incoming.slice(0, 1).map(({ name, version, isProject }) => ({
      name,
      version,
      source: isProject ? 'workspace' : 'registry',
      dev: incoming.every(({ configuration }) => isDevelopment(configuration)),
      direct: incoming.some(({ from }) => from === null),
      keys: [key],
      needs: [...new Set(outgoing.get(key)?.map(({ to }) => to))].map((to) => ({ key: to })),
    })),
  );
}

export const GRADLE_TRIAL: TrialTool = {
  files: FILES,
  otherLockfiles: /\.lockfile$/,
  whyNotTried: ({ folder }) =>
    tryStat(path.join(findSettingsFolder(folder), 'gradle', 'verification-metadata.xml')) &&
    'The build verifies checksums, and only you can vouch for those of a new version.',
  // Only a version that the build writes as a range moves by itself.
  canUpdate: ({ source, members }) =>
    source.kind.role === 'lockfile' && members.some(({ text }) => /\+["']|latest\.|:[[(\]]\d/.test(text)),
  async listReleases({ copy, folder }, name) {
    const command = { ...gradleCommand(folder, VERSIONS_TASK), env: { MODULE: name } };
    return [...new Set(await runTask(copy, command))].map((version) => ({ version }));
  },
  async lock({ copy, folder }, updates) {
    // One run writes the lockfiles of the whole build.
    const hasRun = (await copy.read(path.join(findSettingsFolder(folder), INIT_SCRIPT))) !== undefined;
    if (
      (hasRun && updates.length === 0) ||
      ![...copy.originals.keys()].some((file) => file.endsWith('.lockfile'))
    ) {
      return;
    }
    // `--write-locks` would also move every other range. With this flag, the rest moves only where it must.
    const names = updates.length > 0 ? updates.map(({ name }) => name).join(',') : 'cve-lens:none';
    const answers = await readGraphs(copy, gradleCommand(folder, GRAPH_TASK, '--update-locks', names));
    const [unresolved] = answers.flatMap((answer) => answer.unresolved ?? []);
    if (unresolved) {
      throw new ToolError('failed', `Gradle could not resolve ${unresolved}.`);
    }
  },
};
