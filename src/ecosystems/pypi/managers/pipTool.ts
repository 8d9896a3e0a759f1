import os from 'node:os';
import path from 'node:path';
import { partition, uniqBy } from 'es-toolkit';
import * as v from 'valibot';
import { isRunBy } from '../../privateRegistries';
import { parseOrUndefined, validate } from '../../../base/validate';
import { parseToml } from '../../../syntax/toml';
import { membersAt, nodeAt, stringAt, stringsAt } from '../../../syntax/tree';
import { tryStat } from '../../../workspace/paths';
import type { ScratchCopy } from '../../../workspace/runner/scratchCopy';
import type { ToolCommand } from '../../../workspace/runner/toolRunner';
import {
  readProjectText,
  type Resolver,
  type ResolveTarget,
  type ToolPackage,
  type ToolRun,
} from '../../resolver';
import { pythonKey, readPep508 } from '../pep508';
import { readRequirementsTxt } from '../requirementsTxt';
import { resolveWithPoetry, resolveWithUv } from './lockTools';
import { PYTHON_ENV, pythonFilesFor } from './pythonFiles';

const isBuildFile = (file: string): boolean =>
  /^(setup\.(py|cfg)|pyproject\.toml)$/.test(path.basename(file));

/** For a project without a lockfile. */
export const resolveWithPipOrUv: Resolver = async (target) => {
  const text = (await Promise.all(target.manifests.map((file) => readProjectText(file)))).join('\n');
  const pyproject = target.manifests.find((file) => file === path.join(target.folder, 'pyproject.toml'));
  const isPyproject = pyproject !== undefined && target.manifests.every(isBuildFile);
  if (isPyproject && /^\[+tool\.poetry\b/m.test(text)) {
    return resolveWithPoetry(target);
  }
  const needsBuild = target.manifests.some(isBuildFile) && !/^\[(project|dependency-groups)\]/m.test(text);
  const usesUv = /^\[+tool\.uv\b/m.test(text) || (await prefersUv(target, needsBuild));
  if (usesUv && isPyproject && /^\[(project|dependency-groups|tool\.uv\.workspace)\]/m.test(text)) {
    return resolveWithUv(target);
  }
  const run = usesUv
    ? compileWithUv(target)
    : await reportWithPip(target, pyproject ? await readProjectText(pyproject) : '');
  return { ...run, folder: target.folder, files: pythonFilesFor(text) };
};

/**
 * uv resolves for every platform. But it ignores pip's settings, and so would ask the public index for private
 * names. And when it is kept to wheels, it refuses to run the project's own `setup.py` too.
 */
async function prefersUv({ isInstalled, env }: ResolveTarget, needsBuild: boolean): Promise<boolean> {
  const home = os.homedir();
  const folders = [
    env.XDG_CONFIG_HOME ?? path.join(home, '.config'),
    path.join(home, 'Library', 'Application Support'),
    env.APPDATA,
    env.ProgramData,
    '/etc/xdg',
    '/etc',
  ].flatMap((each) => each ?? []);
  const isSetUp = (variable: RegExp, files: string[]): boolean =>
    Object.keys(env).some((name) => variable.test(name)) ||
    folders.some((folder) => files.some((file) => tryStat(path.resolve(folder, file))));
  const pipFiles = ['pip/pip.conf', 'pip/pip.ini', 'pip.conf', path.join(home, '.pip', 'pip.conf')];
  const isForPipOnly =
    (needsBuild || isSetUp(/^PIP_(.*INDEX|FIND_LINKS|CONFIG_FILE)/, pipFiles)) &&
    !isSetUp(/^UV_(.*INDEX|FIND_LINKS|CONFIG_FILE|OFFLINE)/, ['uv/uv.toml']);
  return !isForPipOnly && isInstalled('uv');
}

type PartialRun = Omit<ToolRun, 'folder' | 'files'>;

/** The manifests as arguments. A folder's build files are read together, so one of them is enough. */
function listInputs({ folder, manifests }: ResolveTarget): { builds: string[]; requirements: string[] } {
  const [builds, requirements] = partition(
    manifests.map((file) => `./${path.relative(folder, file).split(path.sep).join('/')}`),
    isBuildFile,
  );
  return { builds: uniqBy(builds.sort(), (file) => path.dirname(file)), requirements };
}

function compileWithUv(target: ResolveTarget): PartialRun {
  const { manifest } = target;
  const { builds, requirements } = listInputs(target);
  const flags = [
    '--universal',
    '--no-header',
    '--annotation-style=split',
    '--emit-index-annotation',
    '--only-binary=:all:',
  ];
  const args = [
    'pip',
    'compile',
    ...flags,
    ...(builds.length > 0 ? ['--all-extras'] : []),
    ...builds,
    ...requirements,
  ];
  const command = { program: 'uv', args, env: PYTHON_ENV, folder: target.folder };
  return {
    tool: 'uv',
    commands: [command],
    async run(copy) {
      const { stdout } = await copy.run(command);
      const { entries } = readRequirementsTxt(stdout);
      const packages = entries.map(({ name, version, source, direct, keys, needs, span }, at) => {
        const registry = /# from (\S+)/.exec(stdout.slice(span.end, entries[at + 1]?.span.start))?.[1];
        return { name, version, source, registry, direct, keys, needs };
      });
      return [{ manifest, packages }];
    },
  };
}

const Report = v.object({
  install: v.array(
    v.object({
      metadata: v.object({
        name: v.string(),
        version: v.string(),
        requires_dist: v.optional(v.array(v.string()), []),
        provides_extra: v.optional(v.array(v.string()), []),
      }),
      requested: v.optional(v.boolean()),
      is_direct: v.optional(v.boolean()),
      download_info: v.object({ url: v.string(), dir_info: v.optional(v.unknown()) }),
    }),
  ),
});
type Installs = v.InferOutput<typeof Report>['install'];

async function reportWithPip(target: ResolveTarget, pyproject: string): Promise<PartialRun> {
  const { manifest, isInstalled } = target;
  const program = !(await isInstalled('pip')) && (await isInstalled('pip3')) ? 'pip3' : 'pip';
  const flags = [
    '--dry-run',
    '--ignore-installed',
    '--only-binary=:all:',
    '--no-input',
    '--quiet',
    '--report=-',
  ];
  const env = {
    ...PYTHON_ENV,
    PIP_REQUIRE_VIRTUALENV: '0',
    PIP_BREAK_SYSTEM_PACKAGES: '1',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    PYTHONUTF8: '1',
  };
  const dryRun = (...wanted: string[]): ToolCommand => ({
    program,
    args: ['install', ...flags, ...wanted],
    env,
    folder: target.folder,
  });
  const declared = listStaticRequirements(pyproject);
  const { builds, requirements } = listInputs(target);
  const files = requirements.flatMap((file) => ['-r', file]);
  const own = declared ?? (builds.length > 0 ? ['.'] : []);
  const command = dryRun(...files, '--', ...own);
  return {
    tool: 'pip',
    commands: [command],
    async run(copy) {
      const installs = files.length + own.length === 0 ? [] : await readReport(copy, command);
      // Only a build tells which extras there are.
      const extras =
        command.args.at(-1) === '.'
          ? installs.find(({ requested, download_info }) => requested && download_info.dir_info)?.metadata
              .provides_extra
          : [];
      const all = extras?.length
        ? await readReport(copy, dryRun(...files, `.[${extras.join(',')}]`))
        : installs;
      return [{ manifest, packages: toPackages(all) }];
    },
  };
}

/** What a `pyproject.toml` lists, so that the project need not be built. Undefined if its backend computes any. */
function listStaticRequirements(text: string): string[] | undefined {
  const root = parseToml(text);
  if (
    !nodeAt(root, 'project') ||
    stringsAt(root, 'project', 'dynamic').some((key) => key.endsWith('dependencies'))
  ) {
    return undefined;
  }
  const groups = [
    ...membersAt(root, 'project', 'optional-dependencies'),
    ...membersAt(root, 'dependency-groups'),
  ];

  const ownKey = pythonKey(stringAt(root, 'project', 'name') ?? '');
  return [
    ...stringsAt(root, 'project', 'dependencies'),
    ...groups.flatMap(({ value }) => stringsAt(value)),
  ].filter((requirement) => pythonKey(readPep508(requirement, 0)?.name ?? '') !== ownKey);
}

async function readReport(copy: ScratchCopy, command: ToolCommand): Promise<Installs> {
  const { stdout } = await copy.run(command);
  return validate(Report, parseOrUndefined(stdout), 'tool', 'pip wrote an unexpected report').install;
}

function toPackages(installs: Installs): ToolPackage[] {
  const installed = new Set(installs.map(({ metadata }) => pythonKey(metadata.name)));
  const needed = ({ metadata }: Installs[number]): string[] =>
    [...new Set(metadata.requires_dist.map((each) => pythonKey(/^[\w.-]*/.exec(each)?.[0] ?? '')))].filter(
      (key) => installed.has(key),
    );
  const neededByOwnCode = new Set(
    installs.filter(({ download_info }) => download_info.dir_info).flatMap(needed),
  );
  return installs.map((each) => {
    const { name, version } = each.metadata;
    return {
      name,
      version,
      source: each.download_info.dir_info ? 'workspace' : each.is_direct ? 'remote' : 'registry',
      registry: findRegistry(each.download_info.url),
      direct: each.requested === true || neededByOwnCode.has(pythonKey(name)),
      keys: [pythonKey(name)],
      needs: needed(each).map((key) => ({ key })),
    };
  });
}

/** The report has only the address of the archive, and the public index keeps those on another host. */
function findRegistry(archive: string): string | undefined {
  if (!/^https?:/.test(archive)) {
    return undefined;
  }
  return isRunBy(archive, ['pythonhosted']) ? 'pypi' : new URL(archive).origin;
}
