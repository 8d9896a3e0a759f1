import path from 'node:path';
import { indexBy } from '../../../base/lists';
import type { ScratchCopy } from '../../../workspace/runner/scratchCopy';
import type { ToolCommand } from '../../../workspace/runner/toolRunner';
import type { ToolFiles } from '../../../workspace/runner/toolFiles';
import { findFolderAbove, type Resolver, type ToolAnswer, type ToolPackage } from '../../resolver';
import type { TrialContext, TrialTool, Update } from '../../trialTool';
import { compareVersions, isMajorUpgrade } from '../../versions';
import { tryStat } from '../../../workspace/paths';

const MODULE_FILES: ToolFiles = {
  below: ['go.mod', 'go.sum', 'go.work', 'go.work.sum'],
  above: ['go.work', 'go.work.sum'],
  references: { in: ['go.mod', 'go.work'], pattern: String.raw`[\s"](\.\.?[/\\][^\s"]*)` },
};

const SOURCE_FILES: ToolFiles = { ...MODULE_FILES, below: [...MODULE_FILES.below, '*.go'] };

const LIST_FORMAT =
  '{{.Path}}|{{.Version}}|{{.Indirect}}|{{with .Replace}}{{.Path}}|{{.Version}}{{else}}|{{end}}|{{if .Main}}{{.Dir}}{{end}}';

interface Build {
  readonly folder: string;
  readonly isWorkspace: boolean;
}

async function findBuild(folder: string): Promise<Build> {
  const uses = (text: string, above: string): boolean =>
    [...text.matchAll(/^\s*(?:use\s+)?"?([.\w][^\s"]*)"?\s*(?:\/\/.*)?$/gm)].some(
      ([, used = '']) => path.resolve(above, used) === folder,
    );
  const workspace = await findFolderAbove(folder, 'go.work', uses);
  return { folder: workspace ?? folder, isWorkspace: workspace !== undefined };
}

function goCommand({ isWorkspace }: Pick<Build, 'isWorkspace'>, ...args: string[]): ToolCommand {
  return { program: 'go', args, env: { GOWORK: isWorkspace ? undefined : 'off', GO111MODULE: 'on' } };
}

export const resolveWithGo: Resolver = async (target) => {
  const build = await findBuild(target.folder);
  const list = goCommand(
    build,
    'list',
    `-mod=${build.isWorkspace ? 'readonly' : 'mod'}`,
    '-m',
    '-f',
    LIST_FORMAT,
    'all',
  );
  const graph = goCommand(build, 'mod', 'graph');
  return {
    tool: 'Go',
    folder: build.folder,
    files: MODULE_FILES,
    commands: [list, graph],
    run: async (copy) => readModules(copy, (await copy.run(list)).stdout, (await copy.run(graph)).stdout),
  };
};

/** An answer for each main module, with the modules that it leads to. */
function readModules(copy: ScratchCopy, list: string, graph: string): ToolAnswer[] {
  const rows = list
    .split(/\r?\n/)
    .filter(Boolean)
    .map((line) => line.split('|'));
  // The graph also has the versions that lost. What they require stays in the build, so their edges count.
  const edges = indexBy(graph.matchAll(/^([^\s@]+)\S* ([^\s@]+)/gm), ([, from]) => [from]);
  const requiredBy = (name: string): string[] => [...new Set(edges.get(name)?.map(([, , to = '']) => to))];
  const mainModules = rows.filter((row) => row[5]);
  return mainModules.map(([main = '', , , , , folder = '']) => {
    const direct = new Set(requiredBy(main));
    const reached = new Set(direct);
    for (const name of reached) {
      requiredBy(name).forEach((each) => reached.add(each));
    }
    const packages = rows
      .filter(([name = '']) => name !== main && reached.has(name))
      .map(([name = '', version = '', isIndirect, newName, newVersion, mainFolder]): ToolPackage => {
        const isLocal = Boolean(mainFolder) || (Boolean(newName) && !newVersion);
        return {
          name: newName && newVersion ? newName : name,
          alias: newVersion && newName !== name ? name : undefined,
          version: isLocal ? null : newVersion || version,
          source: isLocal ? 'workspace' : 'registry',
          direct: direct.has(name) && isIndirect !== 'true',
          keys: [name],
          needs: requiredBy(name)
            .filter((each) => each !== main && !['go', 'toolchain'].includes(each))
            .map((key) => ({ key })),
        };
      });
    return { manifest: path.join(copy.originalPath(folder), 'go.mod'), packages };
  });
}

/** `go list -deps -test` sees one set of build tags. Vendoring lists the same packages for all of them. */
export const listCompiledWithGo: Resolver = async ({ folder, manifest }) => {
  const build = await findBuild(folder);
  const command = goCommand(build, build.isWorkspace ? 'work' : 'mod', 'vendor');
  return {
    tool: 'Go',
    folder: build.folder,
    files: SOURCE_FILES,
    commands: [command],
    async run(copy) {
      await copy.run(command);
      const lines = (await copy.read('vendor/modules.txt'))?.split(/\r?\n/) ?? [];
      return [{ manifest, compiled: lines.filter((line) => line && !line.startsWith('#')) }];
    },
  };
};

const goIn = ({ folder }: TrialContext, ...args: string[]): ToolCommand => ({
  ...goCommand({ isWorkspace: false }, ...args),
  folder,
});

/** Retracted versions are left out. */
async function listVersions(trial: TrialContext, names: readonly string[]): Promise<Map<string, string[]>> {
  const { stdout } = await trial.copy.run(
    goIn(trial, 'list', '-mod=mod', '-e', '-m', '-versions', ...names.map((name) => `${name}@latest`)),
  );
  return new Map(
    stdout
      .split(/\r?\n/)
      .map((line) => line.split(' '))
      .map(([name = '', ...versions]) => [name, versions]),
  );
}

/** Go has no ranges. A package goes to the first release with its fix, and a parent to its newest compatible one. */
async function chooseVersions(trial: TrialContext, updates: readonly Update[]): Promise<string[]> {
  const modules = updates.filter(({ name }) => !['stdlib', 'toolchain'].includes(name));
  const listed =
    modules.length > 0
      ? await listVersions(
          trial,
          modules.map(({ name }) => name),
        )
      : undefined;
  return modules.flatMap(({ name, version, fix }) => {
    const releases = (listed?.get(name) ?? []).filter(
      (each) =>
        !each.includes('-') &&
        compareVersions('Go', each, version) > 0 &&
        parseInt(each.slice(1)) === parseInt(version.slice(1)),
    );
    const wanted = fix?.replace(/^v?/, 'v');
    // A module without releases is fixed by a commit.
    const commit = wanted && /\d{14}-[\da-f]{12}/.test(wanted) ? wanted : undefined;
    const chosen = wanted
      ? (releases.find((each) => compareVersions('Go', each, wanted) >= 0) ?? commit)
      : releases.findLast((each) => !isMajorUpgrade('Go', version, each));
    return chosen ? [`${name}@${chosen}`] : [];
  });
}

function listDirectRequirements(goMod = ''): string[] {
  return [
    ...goMod.matchAll(/^(?:require)?[ \t]+([^\s(]+) v\S+(?!.*\/\/\s*indirect)[ \t]*(?:\/\/.*)?$/gm),
  ].map(([, name = '']) => name);
}

export const GO_TRIAL: TrialTool = {
  files: SOURCE_FILES,
  otherLockfiles: /\bgo\.sum$/,
  whyNotTried: ({ folder }) =>
    tryStat(path.join(folder, 'vendor', 'modules.txt')) &&
    'Go refuses to build until the vendor folder is written again, which a trial does not do.',
  canUpdate: () => true,
  listReleases: async (trial, name) =>
    ((await listVersions(trial, [name])).get(name) ?? []).map((version) => ({ version })),
  async lock(trial, updates) {
    const { copy, source } = trial;
    const sum = path.join(trial.folder, 'go.sum');
    const [goMod = '', goSum = ''] = await Promise.all([copy.read(source.file), copy.read(sum)]);
    const wanted = await chooseVersions(trial, updates);
    if (wanted.length > 0) {
      // `go get` sets exactly these versions, and fails if one of them needs a later one of another.
      await copy.run(goIn(trial, 'mod', 'edit', ...wanted.map((each) => `-require=${each}`)));
    }
    await copy.run(goIn(trial, 'mod', 'tidy'));
    const tidied = await copy.read(source.file);
    // Tidying drops a requirement that no source file imports, and the finding would pass for fixed.
    if (listDirectRequirements(goMod).some((name) => !tidied?.includes(`${name} v`))) {
      await Promise.all([copy.write(source.file, goMod), copy.write(sum, goSum)]);
      await copy.run(
        wanted.length > 0 ? goIn(trial, 'get', ...wanted) : goIn(trial, 'mod', 'download', 'all'),
      );
    }
  },
};
