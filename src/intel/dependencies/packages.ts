import path from 'node:path';
import { LensError } from '../../core/errors';
import type { Ecosystem } from '../../core/findings';
import type { Problem } from '../../core/problems';
import { indexBy } from '../../core/lists';
import { count } from '../../core/wording';
import type { Dependency } from '../../project/dependencies/dependency';
import { QUERIES_PER_CALL } from '../../sources/feeds/osvQuery';
import { isLocked, Project, type ProjectFile, whyNotChecked } from './project';

const MAX_NAMED = 3;

export interface PackageList {
  readonly file: string;
  readonly ecosystem: Ecosystem;
  /** Each is the JSON of some `[name, version, line]`. Copying 50,000 objects at once would stall the editor. */
  readonly batches: readonly string[];
  readonly size: number;
}

export interface Packages {
  readonly lists: PackageList[];
  readonly problems: Problem[];
}

/** The package versions that OSV can be asked about, and a problem for whatever it can't. */
export function listPackages(files: readonly string[]): Packages {
  const project = new Project(files);
  const given = new Set(files);
  const chosen = new Map<ProjectFile, Set<Dependency>>();
  const problems: Problem[] = [];
  const choose = (from: ProjectFile, dependencies: Iterable<Dependency>): void => {
    chosen.set(from, new Set([...(chosen.get(from) ?? []), ...dependencies]));
  };

  const ownNames = new Set<string | undefined>();
  for (const file of given) {
    const read = project.read(file);
    ownNames.add(read instanceof LensError ? undefined : read.content.ownName);
  }

  for (const file of given) {
    const read = project.read(file);
    if (read instanceof LensError) {
      problems.push({
        file,
        message: `Its dependencies were not checked. ${read.message}`,
        code: 'untyped',
        severity: 'error',
      });
      continue;
    }
    const { role, dependencies, includes } = read.content;
    const locks = role === 'manifest' ? project.locksOf(read) : [];
    // Yarn 1 and pnpm lock nothing for a member of the workspace that another asks for by version.
    const isMember = ({ name }: Dependency): boolean => locks.length > 0 && ownNames.has(name);
    choose(
      read,
      dependencies.filter((dependency) => !isLocked(dependency, locks) && !isMember(dependency)),
    );
    // A member of a workspace may be checked alone. Then only its part of the lockfile is.
    for (const { lockfile, locked } of locks.filter(({ lockfile }) => !given.has(lockfile.file))) {
      choose(lockfile, lockfile.graph.reachableFrom([...locked.values()].flat()));
    }
    const missed = includes
      .map(({ path }) => path)
      .filter((name) => !given.has(path.resolve(path.dirname(file), name)));
    if (missed.length > 0) {
      const names = listSome(missed.map((name) => path.basename(name)));
      problems.push({
        file,
        message: `What it includes was not checked: ${names}.`,
        code: 'untyped',
        severity: 'note',
      });
    }
  }

  const lists: PackageList[] = [];
  for (const [{ file, content }, dependencies] of chosen) {
    problems.push(...notesOnUnchecked(file, dependencies));
    const packages = distinctPackages(dependencies);
    // A lockfile of no packages is clean. A manifest of nothing but ranges is not.
    if (
      content.ecosystem &&
      (packages.length > 0 || (content.role === 'lockfile' && ![...dependencies].some(whyNotChecked)))
    ) {
      const batches = Array.from({ length: Math.ceil(packages.length / QUERIES_PER_CALL) }, (_, at) =>
        JSON.stringify(packages.slice(at * QUERIES_PER_CALL, (at + 1) * QUERIES_PER_CALL)),
      );
      lists.push({ file, ecosystem: content.ecosystem, batches, size: packages.length });
    }
  }
  return { lists, problems };
}

function distinctPackages(dependencies: Iterable<Dependency>): [string, string | null, number][] {
  const byVersion = indexBy(dependencies, ({ name, version, source }) =>
    source === 'registry' && version !== null ? [`${name} ${version}`] : [],
  );
  return [...byVersion.values()].flatMap(([first]) =>
    first ? [[first.name, first.version, first.line]] : [],
  );
}

function notesOnUnchecked(file: string, dependencies: Iterable<Dependency>): Problem[] {
  const byCause = indexBy(dependencies, (dependency) =>
    [whyNotChecked(dependency)].filter((cause) => cause !== undefined),
  );
  return [...byCause].map(([cause, unchecked]) => {
    const names = [...new Set(unchecked.map(({ name }) => name))];
    const amount = count(names.length, 'dependency was', 'dependencies were');
    return {
      file,
      line: unchecked[0]?.line,
      message: `${amount} not checked, as ${cause}: ${listSome(names)}.`,
      code: 'untyped',
      severity: 'note',
    };
  });
}

/** "a, b, c and 4 more". */
function listSome(names: readonly string[]): string {
  const more = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
