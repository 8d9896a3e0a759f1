import path from 'node:path';
import { sortBy } from 'es-toolkit';
import { indexBy } from '../base/lists';
import { splitPath } from '../base/paths';
import { kindOfFile } from '../ecosystems/dependencyFiles';
import type { Project } from '../model/inventory';
import type { Problem } from '../model/problems';
import { judgeCompleteness } from '../model/project';
import { ProjectGraph } from './graph';
import { Groups } from './includes';
import type { ListedFile } from './listing';
import { listPackages } from './packages';
import { foldersUpFrom } from '../workspace/paths';

/** A file of a project. One that was not read has only its problem. */
export interface ProjectMember {
  readonly file: string;
  readonly ecosystem: string | null;
  readonly listed?: ListedFile;
  /** Other files of the same project. */
  readonly partners: readonly string[];
  readonly problems: readonly Problem[];
}

/** Joins the files that belong together. Each is in exactly one project. */
export function groupIntoProjects(members: readonly ProjectMember[]): Project[] {
  const groups = new Groups<string>();
  const isShared = ({ listed }: ProjectMember): boolean => listed?.read.content.isShared === true;
  const users = indexBy(sortByDepth(members.filter((member) => !isShared(member))), ({ file, ecosystem }) =>
    foldersUpFrom(file).map((folder) => `${ecosystem} ${folder}`),
  );
  const withUsers = members.map((member) => {
    const { file, ecosystem, listed, partners } = member;
    partners.forEach((partner) => groups.join(file, partner));
    if (listed?.read.content.isOnePerFolder) {
      groups.join(file, `${path.dirname(file)} ${listed.read.content.format}`);
    }
    const [user] = isShared(member) ? (users.get(`${ecosystem} ${projectFolder(file)}`) ?? []) : [];
    if (!user) {
      return member;
    }
    groups.join(file, user.file);
    // The projects that use its versions have the lockfiles, or lack them.
    return { ...member, problems: member.problems.filter(({ code }) => code !== 'lockfile-missing') };
  });
  return [...indexBy(withUsers, ({ file }) => [groups.find(file)]).values()].map((group) => {
    const [main] = [...sortByDepth(group.filter((member) => !isShared(member))), ...group];
    return toProject(projectFolder(main?.file ?? ''), group);
  });
}

function toProject(folder: string, members: readonly ProjectMember[]): Project {
  const parts = members.flatMap(({ listed }) => listed ?? []);
  const problems = members
    .flatMap((member) => member.problems)
    .map((problem) => (problem.command ? { ...problem, commandFolder: folder } : problem));
  const named = parts.find(({ read }) => read.content.projectName && path.dirname(read.file) === folder);
  return {
    name: named?.read.content.projectName ?? null,
    ownPackages: parts.flatMap(({ read: { file, content } }) =>
      content.role === 'manifest' && content.projectName ? { name: content.projectName, file } : [],
    ),
    ecosystem: members[0]?.ecosystem ?? null,
    folder,
    files: members.map(({ file }) => file),
    ...judgeCompleteness(problems),
    graph: new ProjectGraph(parts),
    packages: parts.flatMap(listPackages),
    problems,
  };
}

/** That of the file, or the one above where its format has a subfolder of its own. */
export function projectFolder(file: string): string {
  const folder = path.dirname(file);
  return path.basename(folder) === kindOfFile(file)?.subfolder ? path.dirname(folder) : folder;
}

function sortByDepth(members: readonly ProjectMember[]): ProjectMember[] {
  const depths = members.map((member) => ({ member, depth: splitPath(projectFolder(member.file)).length }));
  return sortBy(depths, ['depth']).map(({ member }) => member);
}
