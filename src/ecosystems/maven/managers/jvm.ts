import path from 'node:path';
import { foldersUpFrom, tryStat } from '../../../workspace/paths';
import type { ScratchCopy } from '../../../workspace/runner/scratchCopy';
import type { ToolCommand } from '../../../workspace/runner/toolRunner';
import type { ToolFiles } from '../../../workspace/runner/toolFiles';
import { isInInterval, isInterval } from '../../intervals';
import { relativePath } from '../../managers';
import type { PackageManager, Upgrade } from '../../packageManager';
import type { ToolAnswer, ToolRun } from '../../resolver';
import { compareVersions } from '../../versions';

export type BuildCommand = ToolCommand & { readonly folder: string };

/** Groups that hold unrelated projects, whose names start alike. */
const MIXED_GROUPS = /^org\.(?:apache\.(?:commons|maven)|codehaus\.plexus|webjars)\b/;

/** What Maven and Gradle have in common. */
export const JVM_RULES: Pick<PackageManager, 'prefersDirect' | 'satisfies' | 'releaseKey'> = {
  prefersDirect: true,
  satisfies: (range, version) =>
    isInterval(range)
      ? // Gradle also writes an open end as `]1.0,2.0[`.
        isInInterval('Maven', version, range.replace(/^\]/, '(').replace(/\[$/, ')'))
      : compareVersions('Maven', range, version) === 0,
  releaseKey({ name, version }) {
    // `log4j-core` and `log4j-api` are one release, but `httpclient` and `httpcore` are not.
    const family = /^[^:]+:[^-]+/.exec(name)?.[0];
    return family && version !== null && !MIXED_GROUPS.test(name) ? `${family} ${version}` : undefined;
  },
};

/** The project's own wrapper script, if it has one. */
export function programOrWrapper(
  { project }: Upgrade,
  folder: string,
  program: string,
  wrapper: string,
): string {
  const home = foldersUpFrom(folder).find((each) => project.list(each).includes(wrapper));
  return home === undefined ? program : `${relativePath(folder, home) || '.'}/${wrapper}`;
}

/** The project's wrapper script, if its settings are there too: it runs the version that the project pins. */
export function pinnedProgram(
  folder: string,
  program: string,
  wrapper: 'mvnw.cmd' | 'gradlew.bat',
  settings: string,
): string {
  const script = process.platform === 'win32' ? wrapper : path.parse(wrapper).name;
  return [script, settings].every((name) => tryStat(path.join(folder, name))?.isFile())
    ? `./${script}`
    : program;
}

/** One command, at the top of a build, that answers for all its projects. */
export function buildRun(
  tool: string,
  files: ToolFiles,
  command: BuildCommand,
  read: (copy: ScratchCopy, command: BuildCommand) => Promise<ToolAnswer[]>,
): ToolRun {
  return { tool, folder: command.folder, files, commands: [command], run: (copy) => read(copy, command) };
}
