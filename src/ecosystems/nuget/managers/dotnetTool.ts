import path from 'node:path';
import { type ScratchCopy, type ToolCommand, ToolError } from '../../../workspace/runner/scratchCopy';
import type { ToolFiles } from '../../../workspace/runner/toolFiles';
import type { Resolver, ToolAnswer } from '../../resolver';

const BUILD_FILES = ['*.*proj', '*.props', '*.targets', '*.projitems', '[nN]u[gG]et.[cC]onfig'];

const FILES: ToolFiles = {
  below: [...BUILD_FILES, 'packages.lock.json', 'packages.*.lock.json', '*.nupkg'],
  above: [
    ...[
      'Directory.Build.props',
      'Directory.Build.targets',
      'Directory.Build.rsp',
      'Directory.Packages.props',
    ],
    ...['global.json', 'version.json', 'nuget.config', 'NuGet.config', 'NuGet.Config'],
  ],
  home: ['.nuget/NuGet/NuGet.Config', 'AppData/Roaming/NuGet/NuGet.Config'],
  references: {
    in: BUILD_FILES,
    pattern: String.raw`(?:<(?:ProjectReference|Import)\b[^>]*?\b(?:Include|Project)|<add\b[^>]*?\bvalue)\s*=\s*["']([^"']+)`,
  },
};

const PROJECT_FILE = /\.(?:cs|fs|vb)proj$/i;
const OWN_LOCKFILE = 'cve-lens.lock.json';

function restore(project: string, ...args: string[]): ToolCommand {
  return {
    program: 'dotnet',
    args: [
      'restore',
      `.${path.sep}${path.basename(project)}`,
      '-p:NuGetAudit=false',
      '-p:RestoreLockedMode=false',
      '-nodeReuse:false',
      ...args,
    ],
    env: {
      DOTNET_CLI_TELEMETRY_OPTOUT: '1',
      DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
      DOTNET_NOLOGO: '1',
      DOTNET_CLI_USE_MSBUILD_SERVER: '0',
    },
    folder: path.dirname(project),
  };
}

/** Unlike the assets file, whose place a project can change, this has a known path and no others in it. */
const restoreToOwnLockfile = (project: string): ToolCommand =>
  restore(project, '--use-lock-file', '--lock-file-path', OWN_LOCKFILE);

export const resolveWithDotnet: Resolver = ({ folder, manifests }) => {
  const manifest = manifests.find((file) => PROJECT_FILE.test(file));
  return manifest === undefined
    ? undefined
    : {
        tool: 'dotnet',
        folder,
        files: FILES,
        commands: [restoreToOwnLockfile(manifest)],
        run: (copy) => readRestored(copy, manifest),
      };
};

/** A restore also covers the projects that this one references. */
async function readRestored(copy: ScratchCopy, main: string): Promise<ToolAnswer[]> {
  const { lastLines } = await copy.run(restoreToOwnLockfile(main));
  const projects = [...copy.originals.keys()].filter((file) => PROJECT_FILE.test(file));
  const isAlone = (project: string): boolean =>
    projects.every((other) => other === project || path.dirname(other) !== path.dirname(project));
  const answers: ToolAnswer[] = [];
  for (const manifest of projects.filter((each) => each === main || isAlone(each))) {
    const text = await copy.read(path.join(manifest, '..', OWN_LOCKFILE));
    if (text !== undefined) {
      answers.push({ manifest, lockfile: { file: path.join(manifest, '..', 'packages.lock.json'), text } });
    }
  }
  if (!answers.some(({ manifest }) => manifest === main)) {
    throw new ToolError('failed', 'dotnet restored nothing for this project.', lastLines);
  }
  return answers;
}
