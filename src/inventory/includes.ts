import path from 'node:path';
import { memoize } from 'es-toolkit';
import { append } from '../base/lists';
import { INCLUDED_KIND } from '../ecosystems/dependencyFiles';
import { LensError } from '../base/errors';
import type { Problem } from '../model/problems';
import type { ParsedFiles, ProjectFile } from './parsedFiles';

export interface Includes {
  /** The given files, and all that they include. */
  readonly files: readonly ProjectFile[];
  /** Those that only limit versions, as pip's `-c` files do. */
  readonly constraints: ReadonlySet<ProjectFile>;
  /** The same value for all files that are joined by includes. */
  findGroup(file: ProjectFile): ProjectFile;
  /** What each install that uses the file reads: a file that is installed on its own, and all that it includes. */
  installsWith(file: ProjectFile): ReadonlySet<ProjectFile>[];
  readonly problems: readonly Problem[];
}

const CONSTRAINTS_NAME = /constraint|pin|version|limit|bound/i;

/** Walks depth first, without recursion, as a chain of includes can be long. */
export function followIncludes(store: ParsedFiles, given: readonly ProjectFile[]): Includes {
  const files = new Set<ProjectFile>();
  const [constraints, required] = [new Set<ProjectFile>(), new Set<ProjectFile>()];
  const groups = new Groups<ProjectFile>();
  const problems: Problem[] = [];
  const [children, parents] = [new Map<ProjectFile, ProjectFile[]>(), new Map<ProjectFile, ProjectFile[]>()];
  for (const first of given) {
    const stack = files.has(first) ? [] : [{ from: first, next: 0 }];
    const open = new Set([first]);
    files.add(first);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const { from } = top;
      const include = from.content.includes[top.next++];
      if (!include) {
        open.delete(from);
        stack.pop();
        continue;
      }
      const read = readIncluded(store, from, include.path);
      // A URL may hold a password or a token, so only its last name is shown.
      const included = path.basename(include.path.replace(/\?.*/s, ''));
      const common = { file: from.file, line: include.line, included, isUnread: true };
      if (read instanceof LensError) {
        problems.push({ ...common, code: 'include-unreadable', severity: 'warning', cause: read.message });
      } else if (open.has(read)) {
        problems.push({ ...common, code: 'include-cycle', severity: 'warning' });
      } else {
        (include.isConstraint ? constraints : required).add(read);
        groups.join(from, read);
        append(children, from, read);
        append(parents, read, from);
        if (!files.has(read)) {
          files.add(read);
          open.add(read);
          stack.push({ from: read, next: 0 });
        }
      }
    }
  }
  // In a layered setup, the file for development has `-c requirements.txt`, which is installed too.
  const installed = given.filter(({ file }) => !CONSTRAINTS_NAME.test(path.basename(file)));
  [...required, ...installed].forEach((file) => constraints.delete(file));
  // What only the files for development include is installed without them in production.
  const isInstalledAlone = (file: ProjectFile): boolean =>
    (parents.get(file) ?? []).every(
      ({ content }) => content.isForDevelopment && !file.content.isForDevelopment,
    );
  const listRead = memoize((file: ProjectFile) => followEdges(file, children));
  return {
    files: [...files],
    constraints,
    findGroup: (file) => groups.find(file),
    installsWith: memoize((file: ProjectFile) =>
      [...followEdges(file, parents)].filter(isInstalledAlone).map((each) => listRead(each)),
    ),
    problems,
  };
}

/** The file itself, and all that these edges lead to. */
function followEdges(first: ProjectFile, edges: ReadonlyMap<ProjectFile, ProjectFile[]>): Set<ProjectFile> {
  const reached = new Set([first]);
  for (const file of reached) {
    edges.get(file)?.forEach((next) => reached.add(next));
  }
  return reached;
}

function readIncluded(store: ParsedFiles, from: ProjectFile, location: string): ProjectFile | LensError {
  return /^\w+:\/\//.test(location)
    ? new LensError('bad-input', 'It is a URL. Save the file in the project, and include that.')
    : store.readIncluded(path.resolve(path.dirname(from.file), location), INCLUDED_KIND);
}

/** Union-find. */
export class Groups<Member> {
  private readonly parents = new Map<Member, Member>();

  join(a: Member, b: Member): void {
    const [kept, merged] = [this.find(a), this.find(b)];
    if (kept !== merged) {
      this.parents.set(merged, kept);
    }
  }

  find(member: Member): Member {
    const chain: Member[] = [];
    let root = member;
    for (let parent = this.parents.get(root); parent; parent = this.parents.get(root)) {
      chain.push(root);
      root = parent;
    }
    chain.forEach((each) => this.parents.set(each, root));
    return root;
  }
}
