import path from 'node:path';
import { maxBy, memoize, once, sortBy, uniqBy } from 'es-toolkit';
import { append, indexBy } from '../../base/lists';
import type { BuildEvidence, NamingContext, ProjectNames, SourceRules } from '../../ecosystems/sourceRules';
import type { CodeUsage, UsageQuestion, UsageSite } from '../../model/codeUsage';
import type { Edge } from '../../model/graph';
import type { Project } from '../../model/inventory';
import type { SourceFacts, SourceUse } from '../../syntax/source/facts';
import { isTestPath } from '../../syntax/source/languages';
import { showPathFrom } from '../../workspace/paths';
import { edgeAlias, type NamedPackage, type Routes } from './routes';
import { isBelow } from './sourceFiles';

/** Each finding takes its sites to the editor's thread. */
const MAX_SITES = 500;

export interface EvidenceInput extends NamingContext, Pick<BuildEvidence, 'findCompiled'> {
  readonly rules: SourceRules;
  readonly projectNames: ProjectNames;
  readonly advisoriesNameCode: boolean;
  /** The projects of the same ecosystem below this one's folder. */
  readonly nested: readonly Project[];
  readonly facts: ReadonlyMap<string, SourceFacts>;
  readonly unread: readonly string[];
}

type Doubt = NonNullable<CodeUsage['doubt']>;
type PlacedUse = SourceUse & { readonly file: string };

/** What one project's files show. The rules for each value of `usage` are here. */
export class UsageEvidence {
  private readonly uses = new Map<string, PlacedUse[]>();
  private readonly mentions = new Map<string, string[]>();
  private readonly doubts: Required<Doubt>[];
  private readonly declared: ReadonlyMap<string, Edge[]>;
  private readonly members: readonly string[];
  private readonly findSites = memoize((used: NamedPackage) => this.listSites(used));
  private readonly listMentions = once(() => new Set(this.mentions.keys()));

  constructor(private readonly input: EvidenceInput) {
    const { project, projectNames, nested, facts, unread } = input;
    this.declared = indexBy(project.graph.directEdges, (edge) => [edgeAlias(edge) ?? edge.to.name]);
    this.members = [...new Set(project.files.map((file) => path.dirname(file)))].filter(
      (folder) => folder !== project.folder && isBelow(project.folder, folder),
    );
    this.doubts = unread.map((file) => ({ code: 'unread', file }));
    for (const [file, { uses, mentions, doubt }] of sortBy([...facts], [([file]) => file])) {
      const holders = nested.filter(({ folder }) => isBelow(folder, file));
      const isIndependent = holders.some(({ completeness }) => completeness === 'complete');
      for (const use of uses) {
        const isShadowed = projectNames.isShadowed?.(use.name, file) === true;
        if (!isShadowed) {
          append(this.uses, use.name, { ...use, file });
        }
        // A manifest without a lockfile may get its packages from the project above it.
        if (isShadowed || (holders.length > 0 && !isIndependent)) {
          append(this.mentions, use.name.toLowerCase(), file);
        }
      }
      if (!isIndependent) {
        mentions.forEach((word) => append(this.mentions, word, file));
        this.doubts.push(...(doubt ? [{ code: doubt, file }] : []));
      }
    }
  }

  async judge({ affectedCode }: UsageQuestion, routes: Routes): Promise<CodeUsage> {
    const sites = routes.own.flatMap(this.findSites);
    const calls = sites.filter(({ symbol }) => symbol !== null);
    if (calls.length > 0) {
      return withSites('called', calls);
    }
    // Without the advisory's list, a call would pass for a plain import.
    const lacksCode = this.input.advisoriesNameCode && affectedCode === 'unknown';
    if (sites.length > 0) {
      return lacksCode ? unknown({ code: 'advisory-outdated' }) : withSites('imported', sites);
    }
    const otherwise = await this.judgeWithoutImport(routes, lacksCode);
    const imported = routes.carriers.filter((carrier) => this.findSites(carrier).length > 0);
    // A dependency may need only other parts of the package.
    if (imported.length === 0 || otherwise.kind === 'not-built') {
      return otherwise;
    }
    const via = [...new Set(imported.map(({ node }) => node.name))];
    return { ...withSites('indirect', imported.flatMap(this.findSites)), via };
  }

  private async judgeWithoutImport(routes: Routes, lacksCode: boolean): Promise<CodeUsage> {
    const { rules, sourceFiles, project } = this.input;
    const [first] = routes.own;
    if (!first || sourceFiles.length === 0) {
      return unknown({ code: first ? 'no-source' : 'graph-unknown' });
    }
    if (!rules.judgeWithoutImport) {
      const doubt = this.findDoubt(routes) ?? findGraphDoubt(project, routes);
      return doubt ? unknown(doubt) : withSites('not-imported', []);
    }
    if (lacksCode) {
      return unknown({ code: 'advisory-outdated' });
    }
    const doubt = this.doubts.find(({ code }) => code === 'unread') ?? this.doubts[0];
    const mentions = this.listMentions();
    const judged = await rules.judgeWithoutImport({ ...this.input, ...first, mentions, doubt });
    return { sites: [], fileCount: 0, ...judged };
  }

  private listSites(used: NamedPackage): UsageSite[] {
    const { imports, symbols = [] } = used.names;
    const { project, rules } = this.input;
    const relative = showPathFrom(project.folder);
    return imports
      .flatMap((name) => this.uses.get(name) ?? [])
      .filter(
        (use) =>
          !use.symbol || symbols.some(({ name, symbol }) => name === use.name && symbol === use.symbol),
      )
      .filter(({ file }) => this.resolvesTo(used, file))
      .map(({ file, line, column, length, label, isTest, isTypeOnly = false }) => ({
        ...{ file, line, column, length, isTypeOnly },
        symbol: label ?? null,
        isTest: isTest === true || isTestPath(rules.language, relative(file)),
      }));
  }

  /** Whether this file's import of the name gives this copy, and not that of another member or project. */
  private resolvesTo({ node, alias }: NamedPackage, file: string): boolean {
    const { project, nested, rules } = this.input;
    if (nested.some(({ folder, graph }) => isBelow(folder, file) && graph.find(node.name, null).length > 0)) {
      return false;
    }
    const edges = this.declared.get(alias ?? node.name) ?? [];
    const findMember = (edge: Edge): string =>
      edge.member && isBelow(project.folder, edge.member) ? edge.member : project.folder;
    const nearest = maxBy(
      edges.map(findMember).filter((member) => isBelow(member, file)),
      ({ length }) => length,
    );
    if (nearest !== undefined) {
      return edges.some((edge) => edge.to === node && findMember(edge) === nearest);
    }
    return !rules.importsOnlyDeclared && (edges.length === 0 || edges.some(({ to }) => to === node));
  }

  /** Why the package may be used although no import of it was found. */
  private findDoubt({ own, carriers, loaders }: Routes): Doubt | undefined {
    const { folder } = this.input.project;
    const all = [...own, ...carriers, ...loaders];
    const owners = all
      .flatMap(
        ({ node, alias }) => this.declared.get(alias ?? node.name)?.filter(({ to }) => to === node) ?? [],
      )
      .map(({ member = folder }) => member);
    // What a member does can't use the packages that only other members have.
    const matters = (file: string): boolean =>
      owners.some((owner) => isBelow(owner, file)) || !this.members.some((member) => isBelow(member, file));
    const named = all
      .flatMap(({ names }) => [...names.imports, ...(names.words ?? [])])
      .flatMap((word) => this.mentions.get(word.toLowerCase())?.find(matters) ?? []);
    if (loaders.some((loader) => this.findSites(loader).length > 0)) {
      return { code: 'loaded-by-package' };
    }
    if (named.length > 0) {
      return { code: 'named', file: named[0] };
    }
    return all.some(({ names }) => names.isImplicit)
      ? { code: 'loaded-by-tool' }
      : this.doubts.find(({ file }) => matters(file));
  }
}

/** "No import found" needs every path to the package, and the source of whatever declares it. */
function findGraphDoubt(project: Project, { own, carriers, loaders }: Routes): Doubt | undefined {
  const { graph, completeness, folder, ownPackages = [] } = project;
  const nodes = new Set([...own, ...carriers, ...loaders].map(({ node }) => node));
  const { directEdges } = graph;
  const edges = directEdges.filter(({ to }) => nodes.has(to));
  if (completeness !== 'complete' || !graph.hasEdges || edges.length === 0) {
    return { code: 'graph-unknown' };
  }
  const isForeign = ({ member, declaration }: Edge): boolean =>
    !declaration || (member !== undefined && !isBelow(folder, member));
  const members = new Set(ownPackages.flatMap(({ name }) => graph.find(name, null)));
  // A dependency on a folder that is no member brings in code that was not searched.
  const isForeignUser = ({ to }: Edge): boolean =>
    to.source === 'workspace' && !members.has(to) && graph.edgesFrom(to).some((edge) => nodes.has(edge.to));
  const hasManifest = directEdges.some(({ declaration }) => declaration);
  return hasManifest && (edges.some(isForeign) || directEdges.some(isForeignUser))
    ? { code: 'unread' }
    : undefined;
}

function unknown(doubt: Doubt): CodeUsage {
  return { kind: null, sites: [], fileCount: 0, doubt };
}

function withSites(kind: CodeUsage['kind'], found: readonly UsageSite[]): CodeUsage {
  const sites = uniqBy(
    sortBy(found, [({ isTest }) => Number(isTest), ({ isTypeOnly }) => Number(isTypeOnly), 'file', 'line']),
    ({ file, line, symbol }) => `${file}\n${line}\n${symbol}`,
  );
  return { kind, sites: sites.slice(0, MAX_SITES), fileCount: new Set(sites.map(({ file }) => file)).size };
}
