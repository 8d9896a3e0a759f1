import type { CodeUsage } from '../../model/codeUsage';
import type { Project } from '../../model/inventory';
import { findModule, WHOLE_MODULE } from '../../syntax/source/go';
import type { BuildEvidence, SourceRules } from '../sourceRules';
import { GO } from '.';
import { listVendoredPackages } from './vendorModules';

const IGNORED_PATH = /\/(?:testdata\/|_)/;

const isToolchain = (name: string): boolean => GO.names.toolchain?.includes(name) === true;

export const GO_SOURCE: SourceRules = {
  language: 'go',
  ignoredPaths: IGNORED_PATH,
  readNames: ({ project }) =>
    Promise.resolve({
      known: listModules(project),
      findNames({ name, alias: root = name }, _alias, code) {
        // Source imports a replacement under the path that it replaces.
        const packages = code.flatMap(({ path, symbols }) =>
          path ? { path: path.replace(name, () => root), symbols } : [],
        );
        return {
          imports: packages.length > 0 ? packages.map(({ path }) => path) : [root + WHOLE_MODULE],
          symbols: packages.flatMap(({ path, symbols }) => symbols.map((symbol) => ({ name: path, symbol }))),
          words: isToolchain(name) ? [] : [root],
        };
      },
    }),
  judgeWithoutImport,
};

function listModules({ name, graph }: Project): string[] {
  return [...(name ? [name] : []), ...graph.nodes.map((node) => node.alias ?? node.name)];
}

/** go.mod has no edges, and any package may import any other. So only a list of what is compiled tells more. */
async function judgeWithoutImport(evidence: BuildEvidence): Promise<Pick<CodeUsage, 'kind' | 'doubt'>> {
  const { project, node, names, mentions, doubt, readText, findCompiled } = evidence;
  const mayBeImported = { kind: null, doubt: { code: 'loaded-by-package' } } as const;
  // Neither list has the standard library.
  if (isToolchain(node.name)) {
    return mayBeImported;
  }
  const modules = new Set(listModules(project));
  const lowerModules = new Set([...modules].map((each) => each.toLowerCase()));
  const external = [...mentions].filter(
    (each) => /^[^/]+\./.test(each) && findModule(lowerModules, each) !== project.name?.toLowerCase(),
  );

  const goMod = await readText(project.folder, 'go.mod');
  const list = await readText(project.folder, 'vendor', 'modules.txt');
  const isRead = goMod !== '' && list !== '' && project.completeness === 'complete';
  const vendored = isRead ? listVendoredPackages(goMod, list) : undefined;
  const listed = new Set(vendored?.map((each) => each.toLowerCase()));
  // An import that was added after `go mod vendor` may bring in more.
  const isCurrent = external.every((each) => listed.has(each) || lowerModules.has(each));
  const compiled = (await findCompiled()) ?? (isCurrent ? vendored : undefined);
  if (compiled) {
    const isCompiled = compiled.some((each) =>
      [each, `${findModule(modules, each)}${WHOLE_MODULE}`].some((name) => names.imports.includes(name)),
    );
    if (!isCompiled) {
      return { kind: 'not-built' };
    }
    return doubt?.code === 'unread' ? { kind: null, doubt } : { kind: 'indirect' };
  }
  const hasLocalModules = project.graph.nodes.some(({ source }) => source === 'workspace');
  // An import can name a folder that patterns leave out.
  const hasUnread = [...mentions].some((each) => IGNORED_PATH.test(`${each}/`));
  if (external.length > 0 || hasLocalModules || hasUnread || /^tool\b/m.test(goMod)) {
    return mayBeImported;
  }
  return doubt ? { kind: null, doubt } : { kind: 'not-imported' };
}
