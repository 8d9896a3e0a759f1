import { setImmediate } from 'node:timers/promises';
import { partition } from 'es-toolkit';
import { LensError } from '../base/errors';
import { indexBy } from '../base/lists';
import { findUnsupportedKind, kindToRead } from '../ecosystems/dependencyFiles';
import { loadReaders } from '../ecosystems/readers';
import type { Inventory, InventoryFile, Project } from '../model/inventory';
import type { Problem } from '../model/problems';
import { isAcceptedGap } from '../model/project';
import { isIncidentalFile, withoutInstalled } from './incidental';
import { followIncludes } from './includes';
import { listFiles } from './listing';
import { ParsedFiles, type ParseOptions, type ProjectFile } from './parsedFiles';
import { groupIntoProjects, type ProjectMember } from './projects';
import { unreadableMember, unsupportedMembers } from './unread';

/** Gets each project. It returns that project, or what `withToolGraph` makes of it. */
export type ResolveProject = (project: Project) => Promise<Project>;

/** Turns dependency files into projects. It works on the calling thread, and opens no connection. */
export class InventoryReader {
  readonly store: ParsedFiles;

  /** @param roots The workspace. A file can make its reader see nothing else but the local Maven repository. */
  constructor(roots: readonly string[], options: ParseOptions = {}) {
    this.store = new ParsedFiles(roots, options);
  }

  /**
   * The result also has the files that these lead to: those that they include, and a lockfile above.
   * @param files Absolute paths that `isDependencyFile` or `isIncidentalFile` accepts.
   */
  async read(files: readonly string[], resolve?: ResolveProject): Promise<Inventory> {
    const projects: Project[] = [];
    for (const read of groupIntoProjects(await this.readMembers(withoutInstalled([...new Set(files)])))) {
      projects.push(resolve ? await resolve(read) : read);
    }
    return toInventory(projects);
  }

  /**
   * Call it for every file or folder that was changed, added or removed, whatever its name: a reader may
   * have used it. Only what depends on these is read again. Returns whether anything does.
   */
  invalidate(changedFiles: Iterable<string>): boolean {
    return this.store.invalidate(changedFiles);
  }

  private async readMembers(files: readonly string[]): Promise<ProjectMember[]> {
    const { store } = this;
    await loadReaders(files.filter((file) => kindToRead(file)));
    const readable: ProjectFile[] = [];
    const unreadable: ProjectMember[] = [];
    for (const file of files.filter((each) => !findUnsupportedKind(each))) {
      // Lets the thread answer messages during a long read.
      await setImmediate();
      const read = store.read(file);
      if (read instanceof LensError) {
        unreadable.push(...(isIncidentalFile(file) ? [] : [unreadableMember(store, file, read)]));
      } else if (!read.content.isUnrelated) {
        readable.push(read);
      }
    }
    const includes = followIncludes(store, readable);
    const includeProblems = indexBy(includes.problems, ({ file }) => [file]);
    const listed = listFiles(store, includes).map((part): ProjectMember => {
      const { file, content } = part.read;
      const problems = [...(includeProblems.get(file) ?? []), ...part.problems];
      return { file, ecosystem: content.ecosystem, listed: part, partners: part.partners, problems };
    });
    const members = [...listed, ...unreadable, ...unsupportedMembers(store, files, readable)];
    return members.map((member) =>
      member.problems.length > 0 && store.isStrayLockfile(member.file) ? excuseStrayLockfile(member) : member,
    );
  }
}

/** Its packages are still checked, in case the member is also installed alone. But it need not be whole. */
function excuseStrayLockfile(member: ProjectMember): ProjectMember {
  const { file } = member;
  return { ...member, problems: [{ code: 'lockfile-stray', severity: 'note', file }] };
}

function toInventory(projects: readonly Project[]): Inventory {
  const problems = projects.flatMap((project) => project.problems).filter(({ code }) => !isAcceptedGap(code));
  const byFile = indexBy(problems, ({ file }) => [file]);
  // A script that only has some package's name is no sign that anything was checked.
  const listing = projects.filter((each) => each.packages.length > 0 || !each.files.every(isIncidentalFile));
  const files = listing.flatMap(({ files: paths, ecosystem, resolvedBy }) =>
    paths
      .map((file): InventoryFile => ({ file, ecosystem, status: fileStatus(byFile.get(file) ?? []) }))
      .filter(
        ({ file, status }) => resolvedBy !== undefined || status !== 'read' || !findUnsupportedKind(file),
      ),
  );
  return {
    projects,
    packages: projects.flatMap(({ packages }) => packages),
    files,
    problems: partition(problems, ({ code }) => code === 'dependency-file-unreadable').flat(),
  };
}

function fileStatus(problems: readonly Problem[]): InventoryFile['status'] {
  const gaps = problems.filter(({ isUnread }) => isUnread).map(({ code }) => code);
  if (gaps.includes('dependency-file-unreadable')) {
    return 'unreadable';
  }
  return gaps.includes('dependency-file-unsupported')
    ? 'unsupported'
    : gaps.length > 0
      ? 'incomplete'
      : 'read';
}
