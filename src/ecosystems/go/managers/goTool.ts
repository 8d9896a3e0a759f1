import path from 'node:path';
import { indexBy } from '../../../base/lists';
import type { ScratchCopy, ToolCommand } from '../../../workspace/runner/scratchCopy';
import type { ToolFiles } from '../../../workspace/runner/toolFiles';
import { findFolderAbove, type Resolver, type ToolAnswer, type ToolPackage } from '../../resolver';

const MODULE_FILES: ToolFiles = {
  below: ['go.mod', 'go.sum', 'go.work', 'go.work.sum'],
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
