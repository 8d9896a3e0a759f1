import path from 'node:path';
import { sortBy } from 'es-toolkit';
import { errorMessage, isKind, LensError } from '../../base/errors';
import { splitPath } from '../../base/paths';
import { findUnsupportedKind, kindOfFile, kindToResolve } from '../../ecosystems/dependencyFiles';
import { loadManagers } from '../../ecosystems/managers';
import { loadReaders } from '../../ecosystems/readers';
import type { ToolRun } from '../../ecosystems/resolver';
import type { ProjectStatus } from '../../model/project';
import type { Problem } from '../../model/problems';
import { programSearch } from '../../workspace/runner/findProgram';
import { withScratchCopy } from '../../workspace/runner/scratchCopy';
import { type RunnerOptions, ToolError } from '../../workspace/runner/toolRunner';
import { listToolFiles } from '../../workspace/runner/toolFiles';
import { PlanFiles } from '../planFiles';
import type { ProjectFile } from '../parsedFiles';
import { type AskTool, coversProject } from './results';
import { hashInputs, listToolInputs, type Question, type Resolution, storeResolutions } from './store';
import type { ResolveOffer } from '../../model/coverage';
import { findPrivateNames } from '../privateNames';
import { findEcosystem } from '../../ecosystems';

/** A run, and the manifest that it was planned for. */
export interface PlannedRun extends ToolRun {
  readonly ecosystem: string;
  readonly manifest: string;
  readonly named: readonly string[];
}

export interface AskOptions extends RunnerOptions {
  readonly roots: readonly string[];
  /** The data folder. Without it, no result is stored. */
  readonly home?: string;
  /** By default, every run is. */
  readonly isApproved?: (run: ToolRun) => boolean;
  readonly onStart?: (run: ToolRun) => void;
}

type Outcome = Awaited<ReturnType<AskTool>>;

/** Undefined for a project whose tool can't be asked. It starts nothing. */
export async function planRun(
  project: ResolveOffer['project'],
  question: Question,
  roots: readonly string[],
): Promise<PlannedRun | undefined> {
  const { folder } = project;
  const member = question === 'graph' ? 'resolve' : 'listCompiled';
  if (!(await findEcosystem(project.ecosystem)?.managers?.())?.some((each) => each[member])) {
    return undefined;
  }
  await loadReaders(project.files);
  const files = new PlanFiles(roots);
  const listed = sortBy(
    project.files.flatMap((file) => readSource(files, file) ?? []),
    [({ file }) => splitPath(file).length, ({ content }) => Number(content.isShared === true)],
  );
  const included = new Set(
    listed.flatMap(({ file, content }) =>
      content.includes.map((each) => path.resolve(path.dirname(file), each.path)),
    ),
  );
  const manifests = listed.filter(({ file, content }) => content.role === 'manifest' && !included.has(file));
  const [main] = manifests;
  // Another tool's answer would not be what a lockfile of an unknown format installs.
  if (!main || project.files.some((file) => findUnsupportedKind(file)?.isManifest === false)) {
    return undefined;
  }
  // A lockfile tells whose project it is, even one that is out of date.
  const lockfiles = listed.filter(({ content }) => content.role === 'lockfile');
  const findManager = await loadManagers([project.ecosystem]);
  const source = lockfiles[0] ?? main;
  const manager = findManager({ ...source, kind: source.content }, files);
  const programs = programSearch(process.env.PATH ?? '', [folder, ...roots]);
  const run = await manager[member]?.({
    folder,
    manifest: main.file,
    manifests: manifests.map(({ file }) => file),
    isInstalled: async (program) => (await programs.find(program)) !== undefined,
    env: process.env,
  });
  const named = listToolInputs(project.files);
  return run && { ...run, ecosystem: project.ecosystem ?? '', manifest: main.file, named };
}

/** A file that can't be read still has its name, and the tool may understand it. */
function readSource(files: PlanFiles, file: string): Omit<ProjectFile, 'graph'> | undefined {
  const kind = kindOfFile(file) ?? kindToResolve(file);
  if (!kind) {
    return undefined;
  }
  const read = kindOfFile(file) && files.read(file);
  const content = { ...kind, dependencies: [], includes: [], problems: [] };
  return !read || read instanceof LensError ? { file, text: files.readText(file) ?? '', content } : read;
}

export function runKey({ folder, commands }: ToolRun): string {
  return JSON.stringify([folder, commands]);
}

/** Runs each build's tool once, for all its projects, and stores what it says. */
export function createToolAsker(
  options: AskOptions,
): (project: ResolveOffer['project'], question: Question) => Promise<Outcome> {
  const outcomes = new Map<string, Outcome>();
  const answered = new Map<string, Resolution>();
  return async (project, question) => {
    const findAnswers = (): Resolution[] => {
      const found = project.files.flatMap((file) => answered.get(`${question} ${file}`) ?? []);
      return coversProject(found, project) ? found : [];
    };
    const run = findAnswers().length === 0 && (await planRun(project, question, options.roots));
    if (!run || options.isApproved?.(run) === false) {
      return { resolutions: findAnswers(), problems: [] };
    }
    const key = runKey(run);
    const earlier = outcomes.get(key);
    // A failure of the whole build is reported once. A lockfile is an answer only for the project that asked.
    if (earlier?.resolutions.length === 0) {
      return { resolutions: [], problems: [] };
    }
    const isRepeat = earlier && !earlier.resolutions.some(({ answer }) => answer.lockfile);
    const outcome = isRepeat ? { ...earlier, problems: [] } : await runAndStore(run, question, options);
    outcomes.set(key, outcome);
    outcome.resolutions.forEach((each) => answered.set(`${question} ${each.answer.manifest}`, each));
    const resolutions = findAnswers();
    const isLeftOut = resolutions.length === 0 && outcome.problems.length === 0;
    const problems: readonly Problem[] = isLeftOut
      ? [{ code: 'resolve-left-out', severity: 'note', file: run.manifest, tool: run.tool }]
      : outcome.problems;
    return { resolutions, problems };
  };
}

async function runAndStore(run: PlannedRun, question: Question, options: AskOptions): Promise<Outcome> {
  const inputs = { folder: run.folder, files: run.files, named: run.named };
  const listed = await listToolFiles(inputs);
  const hash = await hashInputs(listed);
  options.onStart?.(run);
  try {
    const answers = await withScratchCopy(listed, options, (copy) => run.run(copy));
    const { tool, ecosystem, folder } = run;
    const { names } = await findPrivateNames([{ ecosystem, folder, dependencies: [] }]);
    const resolutions = answers.map((answer) => ({
      tool,
      resolvedAt: Date.now(),
      answer,
      privateNames: names,
    }));
    if (options.home === undefined) {
      return { resolutions, problems: [] };
    }
    const problems = await storeResolutions(options.home, question, { inputs, hash }, resolutions).then(
      () => [],
      (error: unknown): Problem[] => [
        { code: 'resolve-not-stored', severity: 'note', cause: errorMessage(error) },
      ],
    );
    return { resolutions, problems };
  } catch (error) {
    if (!isKind(error, 'tool')) {
      throw error;
    }
    return { resolutions: [], problems: [failure(run, question, error)] };
  }
}

function failure({ tool, manifest }: PlannedRun, question: Question, error: LensError): Problem {
  const { summary, lastLines } =
    error instanceof ToolError ? error : { summary: error.message, lastLines: [] };
  return question === 'graph'
    ? { code: 'resolve-failed', severity: 'error', file: manifest, tool, cause: summary, lastLines }
    : { code: 'compiled-unknown', severity: 'note', file: manifest, tool, cause: summary, lastLines };
}

/** The incomplete projects whose tool can be asked. It starts nothing. */
export async function listResolveOffers(
  projects: readonly ProjectStatus[],
  roots: readonly string[],
): Promise<ResolveOffer[]> {
  const offers: ResolveOffer[] = [];
  for (const { ecosystem, folder, files } of projects.filter(
    ({ completeness }) => completeness !== 'complete',
  )) {
    const run = await planRun({ ecosystem, folder, files }, 'graph', roots);
    offers.push(...(run ? [{ tool: run.tool, project: { ecosystem, folder, files } }] : []));
  }
  return offers;
}
