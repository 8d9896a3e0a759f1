import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Project } from '../../model/inventory';
import type { Problem } from '../../model/problems';
import type { Disk } from '../../workspace/disk';
import type { ResolveProject } from '../inventory';
import type { Question, Resolution, StoredResolutions } from './store';
import { projectFolder } from '../projects';

/** Runs a project's own tool. Only a caller that the user has told to do so has one. */
export type AskTool = (
  project: Project,
  question: Question,
) => Promise<{ readonly resolutions: readonly Resolution[]; readonly problems: readonly Problem[] }>;

export interface ToolResultOptions {
  /** The data folder. */
  readonly home: string;
  readonly roots: readonly string[];
  readonly maxAgeDays?: number;
  readonly askTool?: AskTool;
  /** Another state of the files, such as a commit. No tool runs for it, and a result holds if its files are the same. */
  readonly disk?: Disk;
}

/** Completes the projects of one scan with what their own tools said. */
export class ToolResults {
  private store: StoredResolutions | undefined;

  constructor(private readonly options: ToolResultOptions) {}

  readonly resolve: ResolveProject = async (read) => {
    const { askTool, disk } = this.options;
    let project =
      read.completeness === 'complete' ? read : await this.apply(read, await this.findStored(read, 'graph'));
    if (!askTool || disk) {
      return project;
    }
    if (project.completeness !== 'complete') {
      const { resolutions, problems } = await askTool(read, 'graph');
      project = withProblems(
        resolutions.length > 0 ? await this.apply(read, resolutions) : project,
        problems,
      );
    }
    const isWanted =
      project.completeness === 'complete' && (await this.findStored(read, 'compiled')).length === 0;
    return isWanted ? withProblems(project, (await askTool(read, 'compiled')).problems) : project;
  };

  /** The import paths of what is compiled into a project's build and tests, if its tool has listed them. */
  async findCompiled(project: Pick<Project, 'files'>): Promise<readonly string[] | undefined> {
    return (await this.findStored(project, 'compiled'))[0]?.answer.compiled;
  }

  /** Whether a change to these files or folders can make a result outdated, or current again. */
  dependsOn(changed: readonly string[]): boolean {
    return this.store?.dependsOn(changed) ?? false;
  }

  private async findStored({ files }: Pick<Project, 'files'>, question: Question): Promise<Resolution[]> {
    const { home, maxAgeDays, disk } = this.options;
    // Most users have no results, and their checks load none of this code.
    if (!this.store && existsSync(path.join(home, 'resolved'))) {
      this.store = new (await import('./store')).StoredResolutions(home, maxAgeDays, disk);
    }
    return (await this.store?.find(question, files)) ?? [];
  }

  private async apply(project: Project, resolutions: readonly Resolution[]): Promise<Project> {
    return !coversProject(resolutions, project)
      ? project
      : (await import('./apply')).withResolutions(project, resolutions, this.options.roots);
  }
}

function withProblems(project: Project, problems: readonly Problem[]): Project {
  return problems.length === 0 ? project : { ...project, problems: [...project.problems, ...problems] };
}

/** An answer for a shared file, such as a catalog, says nothing of a project that the build leaves out. */
export function coversProject(
  resolutions: readonly Resolution[],
  { folder }: Pick<Project, 'folder'>,
): boolean {
  return resolutions.some(({ answer }) => projectFolder(answer.manifest) === folder);
}
