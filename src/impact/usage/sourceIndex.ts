import path from 'node:path';
import { isEqual, memoize, once } from 'es-toolkit';
import { indexBy } from '../../base/lists';
import { findEcosystem } from '../../ecosystems';
import { readProjectText } from '../../ecosystems/resolver';
import type { NamingContext, SourceRules } from '../../ecosystems/sourceRules';
import { ToolResults } from '../../inventory/resolve/results';
import { type CodeUsage, type UsageQuestion, usageQuestionKey } from '../../model/codeUsage';
import { findProject, type Project } from '../../model/inventory';
import type { JobRunner } from '../../platform/threads/workers';
import type { ScannedProjects } from '../../scan/host';
import type { ScanOptions } from '../../scan/options';
import type { SourceFacts, SourceSearch } from '../../syntax/source/facts';
import { tryStat, withinTest } from '../../workspace/paths';
import { UsageEvidence } from './evidence';
import type { usageJobs } from './jobs';
import { RouteFinder, toSearch } from './routes';
import {
  findSourceRoot,
  isBelow,
  listSourceTree,
  type ProjectSources,
  selectProjectFiles,
  type SourceTree,
} from './sourceFiles';

/** What was read of one project, and with which search. */
interface ProjectIndex {
  readonly project: Project;
  readonly sources: readonly string[];
  readonly routes: RouteFinder;
  readonly search: SourceSearch;
  /** Each file that was read and has not changed since, with its facts if it has any. */
  readonly files: Map<string, SourceFacts | undefined>;
}

/** Answers from the projects' source. It keeps what it has read, so that a saved file is the only one read again. */
export class SourceIndex {
  private readonly trees = new Map<string, SourceTree>();
  private readonly projects = new Map<string, ProjectIndex>();
  private scope: unknown;

  constructor(private readonly workers: JobRunner<typeof usageJobs>) {}

  /** One call at a time. The answers are in the order of the questions, and undefined where no source is read. */
  async find(
    snapshot: ScannedProjects,
    questions: readonly UsageQuestion[],
    changed: readonly string[],
  ): Promise<(CodeUsage | undefined)[]> {
    this.forget(snapshot, changed);
    const answers = new Map<UsageQuestion, CodeUsage>();
    const byProject = indexBy(questions, ({ file }) => [findProject(snapshot.inventory, file)]);
    for (const [project, asked] of byProject) {
      const rules = await findEcosystem(project?.ecosystem)?.source?.();
      if (project && rules) {
        const judge = await this.readProject(snapshot, project, rules, asked);
        for (const question of asked) {
          answers.set(question, await judge(question));
        }
      }
    }
    return questions.map((question) => answers.get(question));
  }

  private forget({ options: { locations, within } }: ScannedProjects, changed: readonly string[]): void {
    for (const [root, { folders }] of this.trees) {
      const isSaved = (place: string): boolean =>
        !isBelow(root, place) ||
        (folders.get(path.dirname(place))?.includes(path.basename(place)) === true &&
          tryStat(place)?.isFile() === true);
      if (!isEqual(this.scope, [locations, within]) || !changed.every(isSaved)) {
        this.trees.delete(root);
      }
    }
    this.scope = [locations, within];
    const places = new Set(changed);
    const folders = changed.filter((place) => tryStat(place)?.isFile() !== true);
    for (const [key, { files, project }] of changed.length > 0 ? this.projects : []) {
      if (folders.some((folder) => isBelow(folder, project.folder))) {
        this.projects.delete(key);
      }
      for (const file of files.keys()) {
        if (places.has(file) || folders.some((folder) => isBelow(folder, file))) {
          files.delete(file);
        }
      }
    }
  }

  private async readProject(
    snapshot: ScannedProjects,
    listed: Project,
    rules: SourceRules,
    questions: readonly UsageQuestion[],
  ): Promise<(question: UsageQuestion) => Promise<CodeUsage>> {
    const { options, inventory, ports } = snapshot;
    const project = { ...listed, folder: rules.findSourceFolder?.(listed.folder) ?? listed.folder };
    const tree = await this.listTree(findSourceRoot(project, options), options);
    const { sources, others } = selectProjectFiles(tree, project, rules);
    const isAllowed = withinTest(options.within);
    const readText = memoize(async (file: string) =>
      isAllowed(file) && tryStat(file)?.isFile() ? readProjectText(file) : '',
    );
    const context: NamingContext = {
      project,
      sourceFiles: sources,
      readText: (...parts) => readText(path.join(...parts)),
    };

    const key = project.files.join('\n');
    const before = this.projects.get(key);
    const routes =
      before?.project.graph === project.graph && isEqual(before.sources, sources)
        ? before.routes
        : new RouteFinder(project.graph, await rules.readNames(context));
    const findRoutes = memoize((question: UsageQuestion) => routes.find(question), {
      getCacheKey: usageQuestionKey,
    });
    const search = toSearch(await Promise.all(questions.map(findRoutes)), routes.projectNames);
    const files =
      before && isEqual(before.search, search) ? before.files : new Map<string, SourceFacts | undefined>();
    const aboutFindings = listFindingFiles(snapshot);
    const wanted = { sources, others: others.filter((file) => !aboutFindings.has(file)) };
    const facts = await this.readFiles(project, search, files, wanted);
    this.projects.set(key, { project, sources, routes, search, files });

    const { roots, scoring } = options;
    const evidence = new UsageEvidence({
      ...context,
      rules,
      projectNames: routes.projectNames,
      advisoriesNameCode: findEcosystem(project.ecosystem)?.advisoriesNameCode === true,
      nested: inventory.projects.filter(
        ({ ecosystem, folder }) =>
          ecosystem === project.ecosystem && folder !== project.folder && isBelow(project.folder, folder),
      ),
      facts,
      unread: tree.unread.filter((place) => isBelow(project.folder, place) || isBelow(place, project.folder)),
      findCompiled: once(() =>
        new ToolResults({ home: ports.home, roots, maxAgeDays: scoring.maxAgeDays }).findCompiled(project),
      ),
    });
    return memoize(async (question: UsageQuestion) => evidence.judge(question, await findRoutes(question)), {
      getCacheKey: usageQuestionKey,
    });
  }

  private async listTree(root: string, options: ScanOptions): Promise<SourceTree> {
    const known = this.trees.get(root);
    if (known) {
      return known;
    }
    // Starting the thread takes about as long as listing a large project, so both happen at once.
    const [tree] = await Promise.all([
      listSourceTree(root, options),
      this.workers.run('loadSourceReaders', undefined),
    ]);
    this.trees.set(root, tree);
    return tree;
  }

  /** Reads the files that are not known yet, and gives the facts of all. */
  private async readFiles(
    { ecosystem }: Project,
    search: SourceSearch,
    known: ProjectIndex['files'],
    wanted: ProjectSources,
  ): Promise<Map<string, SourceFacts>> {
    const sources = wanted.sources.filter((file) => !known.has(file));
    const others = wanted.others.filter((file) => !known.has(file));
    if (sources.length + others.length > 0) {
      const grammars = path.join(path.dirname(this.workers.script), 'grammars');
      const found = await this.workers.run('readSources', { ecosystem, search, sources, others, grammars });
      [...sources, ...others].forEach((file) => known.set(file, found.get(file)));
    }
    return new Map(
      [...wanted.sources, ...wanted.others].flatMap((file) => {
        const facts = known.get(file);
        return facts ? [[file, facts] as const] : [];
      }),
    );
  }
}

/** Reports, ignore files and policies name vulnerable packages without using them. */
function listFindingFiles({ files, review, options }: ScannedProjects): Set<string> {
  return new Set([...files.reports, ...review.entries, ...(options.policies ?? [])].map(({ file }) => file));
}
