import path from 'node:path';
import { partition } from 'es-toolkit';
import * as v from 'valibot';
import { parseOrUndefined, validate } from '../../../base/validate';
import { isInside } from '../../../workspace/paths';
import type { ScratchCopy } from '../../../workspace/runner/scratchCopy';
import { type ToolCommand, ToolError } from '../../../workspace/runner/toolRunner';
import type { ToolFiles } from '../../../workspace/runner/toolFiles';
import type { Resolver, ToolAnswer } from '../../resolver';
import type { TrialTool } from '../../trialTool';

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

const ENV = {
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
  DOTNET_NOLOGO: '1',
  DOTNET_CLI_USE_MSBUILD_SERVER: '0',
};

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
    env: ENV,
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

const SearchResult = v.object({
  searchResult: v.array(v.object({ packages: v.optional(v.array(v.object({ version: v.string() })), []) })),
});

export const DOTNET_TRIAL: TrialTool = {
  // A project's lockfile also lists the packages of those that it references.
  files: { ...FILES, top: ['*.sln', '*.slnx', '.git'] },
  otherLockfiles: /\.lock\.json$/,
  whyNotTried: ({ source }) =>
    source.kind.format === 'packages.config'
      ? 'Only Visual Studio and nuget.exe can update the packages of a packages.config.'
      : undefined,
  // NuGet takes the lowest version that it may.
  canUpdate: () => false,
  async lock({ copy }) {
    for (const project of await findOutdatedProjects(copy)) {
      await copy.run(restore(project));
    }
  },
  async listReleases({ copy, folder }, name) {
    const args = ['package', 'search', name, '--exact-match', '--format', 'json'];
    const { stdout } = await copy.run({ program: 'dotnet', args, env: ENV, folder });
    const { searchResult } = validate(
      SearchResult,
      parseOrUndefined(stdout),
      'tool',
      'dotnet listed no versions',
    );
    return searchResult.flatMap(({ packages }) => packages);
  },
};

/** Those with a lockfile that were edited, are below an edited file of versions, or reference such a project. */
async function findOutdatedProjects(copy: ScratchCopy): Promise<string[]> {
  const [restored, edited] = partition(await copy.listChanged(), (file) => file.endsWith('.json'));
  const projects = [...copy.originals.keys()].filter((file) => PROJECT_FILE.test(file));
  const isEdited = (project: string): boolean =>
    edited.some((file) =>
      PROJECT_FILE.test(file) ? file === project : isInside(project, path.dirname(file)),
    );
  const names = projects.filter(isEdited).map((project) => `"${path.parse(project).name.toLowerCase()}`);
  return projects.filter((project) => {
    const lockfiles = [
      `packages.${path.parse(project).name}.lock.json`,
      'packages.lock.json',
      'obj/project.assets.json',
    ].map((name) => path.join(project, '..', name));
    const text = lockfiles
      .map((file) => copy.originals.get(file)?.bytes.toString().toLowerCase())
      .find(Boolean);
    const isConcerned =
      text !== undefined && (isEdited(project) || names.some((name) => text.includes(name)));
    return isConcerned && !lockfiles.some((file) => restored.includes(file));
  });
}
