import { LensError } from '../../base/errors';
import { findEcosystem } from '../../ecosystems';
import type { Dependency, DependencyFile } from '../../ecosystems/dependency';
import { kindToResolve } from '../../ecosystems/dependencyFiles';
import { packageNameKey } from '../../ecosystems/names';
import { loadReaders } from '../../ecosystems/readers';
import type { ToolAnswer } from '../../ecosystems/resolver';
import type { Project } from '../../model/inventory';
import type { Problem } from '../../model/problems';
import { ParsedFiles } from '../parsedFiles';
import { withToolGraph } from '../toolGraph';
import type { Resolution } from './store';

/** The problems that stay, as the tool's answer does not cover what they are about. */
function isOutsideTheGraph({ code, file = '' }: Problem): boolean {
  return (
    code === 'maven-profiles-inactive' || (code === 'dependency-file-unsupported' && !kindToResolve(file))
  );
}

/** The project with the graph that its tool gave. */
export async function withResolutions(
  project: Project,
  resolutions: readonly Resolution[],
  roots: readonly string[],
): Promise<Project> {
  const [first] = resolutions;
  if (!first) {
    return project;
  }
  const { tool, resolvedAt, privateNames } = first;
  const answers = resolutions.map(({ answer }) => answer);
  const lockfile = answers.find((answer) => answer.lockfile)?.lockfile;
  const content = lockfile ? await readLockfile(lockfile, roots) : toDependencyFile(project, answers);
  if (content instanceof LensError) {
    const cause = `Its lockfile could not be read. ${content.message}`;
    const failure: Problem = {
      code: 'resolve-failed',
      severity: 'error',
      file: first.answer.manifest,
      tool,
      cause,
      lastLines: [],
    };
    return { ...project, problems: [...project.problems, failure] };
  }
  const nameKey = ({ ecosystem, name }: Dependency): string => packageNameKey(ecosystem, name);
  const listed = new Set(content.dependencies.map(nameKey));
  const absent = listDeclared(project).filter((each) => !listed.has(nameKey(each)));
  const toolchain = findEcosystem(project.ecosystem)?.names.toolchain ?? [];
  // The tool saw one platform and one set of profiles.
  const kept = absent.filter(
    ({ name, mayBeUnlocked }) => toolchain.includes(name) || (mayBeUnlocked && !lockfile),
  );
  // A package manager drops a member of the workspace that it can't find, and exits with 0.
  const lost = lockfile ? absent.filter(({ mayBeUnlocked }) => !mayBeUnlocked) : [];
  const [unresolved, ...others] = new Set([
    ...answers.flatMap((answer) => answer.unresolved ?? []),
    ...lost.map(({ name }) => name),
  ]);
  const gaps: Problem[] = unresolved
    ? [
        {
          code: 'resolve-incomplete',
          severity: 'warning',
          isUnread: true,
          tool,
          first: unresolved,
          others: others.length,
        },
      ]
    : [];
  const resolved = withToolGraph(
    project,
    {
      ...content,
      dependencies: [...content.dependencies, ...kept],
      problems: [
        ...project.problems.filter(isOutsideTheGraph),
        ...content.problems,
        ...gaps,
        { code: 'resolved', severity: 'note', tool, resolvedAt },
      ],
    },
    { tool, resolvedAt },
  );
  return { ...resolved, privateNames };
}

function listDeclared({ graph }: Project): Dependency[] {
  const declarations = new Set(graph.directEdges.flatMap(({ declaration }) => declaration ?? []));
  return [...declarations].filter(({ source }) => source === 'registry');
}

/** It is read as if it were in its place, so that the settings around it tell which packages are private. */
async function readLockfile(
  { file, text }: NonNullable<ToolAnswer['lockfile']>,
  roots: readonly string[],
): Promise<DependencyFile | LensError> {
  await loadReaders([file]);
  const read = new ParsedFiles(roots, { texts: new Map([[file, text]]) }).read(file);
  return read instanceof LensError ? read : read.content;
}

function toDependencyFile(project: Project, answers: readonly ToolAnswer[]): DependencyFile {
  const ecosystem = project.ecosystem ?? '';
  const dependencies = answers.flatMap(({ manifest, packages = [] }) =>
    packages.map((each) => ({ ...each, ecosystem, file: manifest, line: 1, span: { start: 0, end: 0 } })),
  );
  return { ecosystem, format: 'resolved', role: 'lockfile', dependencies, includes: [], problems: [] };
}
