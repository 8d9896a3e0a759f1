import { homedir } from 'node:os';
import path from 'node:path';
import { isEqual } from 'es-toolkit';
import { kindOfFile } from '../ecosystems/dependencyFiles';
import { LensError } from '../base/errors';
import {
  type MavenHome,
  PLAIN_TEXT,
  type ReadContext,
  type SharedParser,
  type SharedSummary,
} from '../ecosystems/readContext';
import { checkBuildFileSize, MAX_DEPENDENCY_FILE_BYTES } from '../ecosystems/limits';
import { withLineFeeds } from '../ecosystems/lines';
import { type Disk, LOCAL_DISK } from '../workspace/disk';
import { foldersUpFrom } from '../workspace/paths';
import { findMavenHome } from '../ecosystems/maven/mavenHome';

export interface FileOptions {
  /** Replaces the disk, except for the local Maven repository. */
  readonly disk?: Disk;
  /** Open documents, which are read in place of their files. */
  readonly texts?: ReadonlyMap<string, string>;
  /** The folder that has `.m2`. The user's home by default. */
  readonly home?: string;
}

/** What `ReadContext.derive` made, and who asked for it. */
interface Summary {
  readonly users: Set<User>;
  /** Makes it again, and returns whether it changed. */
  update(): boolean;
}

/** A file whose reader used another file, or a summary that did. */
type User = string | Summary;

/** The files that readers may see, and a record of which reader used which. */
export class TrackedFiles {
  private readonly disk: Disk;
  /** Each root as given, and with its links followed. */
  private readonly roots: ReadonlySet<string>;
  private readonly listings = new Map<string, readonly string[]>();
  /** For each file, the key of what was parsed from it. Dropping it drops those results. */
  private readonly resultKeys = new Map<string, object>();
  private readonly summaries = new Map<object, Map<string, Summary>>();
  /** For each file or folder, those who asked for it. */
  private readonly dependents = new Map<string, Set<User>>();
  private maven: { home: MavenHome; folders: ReadonlySet<string> } | undefined;

  /** @param roots Folders. A dependency file counts as the folder that it is in. */
  constructor(
    roots: readonly string[],
    private readonly options: FileOptions,
  ) {
    this.disk = options.disk ?? LOCAL_DISK;
    const places = roots.map((root) => path.resolve(root));
    const namedFiles = places.filter((place) => kindOfFile(place) && this.disk.list(place).length === 0);
    this.roots = withRealPaths([...places, ...namedFiles.map((file) => path.dirname(file))], this.disk);
  }

  /** A file that was found, not named by another. It may be above the roots, but no link may lead out. */
  readFound(file: string): string | undefined {
    const real = this.disk.realPath?.(file) ?? file;
    const isPlain = real === file || path.dirname(real) === this.disk.realPath?.(path.dirname(file));
    return this.read(file, isPlain || this.canRead(real));
  }

  list(folder: string): readonly string[] {
    const names = this.listings.get(folder) ?? this.chooseDisk(folder).list(folder);
    this.listings.set(folder, names);
    return names;
  }

  canRead(file: string): boolean {
    const isAllowed = (place: string): boolean =>
      isWithinAny(this.roots, place) || this.isInRepository(place);
    // The first test keeps a path on another machine from being touched at all.
    return isAllowed(file) && isAllowed(this.chooseDisk(file).realPath?.(file) ?? file);
  }

  contextFor(reader: string, user: User = reader): ReadContext {
    const use = (name: string): string => {
      const file = path.resolve(path.dirname(reader), name);
      this.dependents.set(file, (this.dependents.get(file) ?? new Set<User>()).add(user));
      return file;
    };
    return {
      file: reader,
      read: (name) => this.parse(use(name), PLAIN_TEXT),
      parse: (name, parser) => this.parse(use(name), parser),
      derive: (name, summarize) => this.derive(path.resolve(path.dirname(reader), name), summarize, user),
      list: (name) => (this.canRead(use(name)) ? this.list(use(name)) : []),
      canRead: (name) => this.canRead(path.resolve(path.dirname(reader), name)),
      maven: () => this.mavenHome(),
    };
  }

  /** Forgets these files and folders. Returns the files whose readers had used them. */
  invalidate(changed: ReadonlySet<string>): Set<string> {
    const above = new Set([...changed].flatMap((file) => foldersUpFrom(file)));
    const relisted = new Set<string>();
    for (const [folder, names] of [...this.listings]) {
      if (above.has(folder) || isWithinAny(changed, folder)) {
        this.listings.delete(folder);
        if (!isEqual(names, this.list(folder))) {
          relisted.add(folder);
        }
      }
    }
    const stale = new Set<User>();
    for (const [used, readers] of this.dependents) {
      if (relisted.has(used) || isWithinAny(changed, used)) {
        readers.forEach((reader) => stale.add(reader));
        this.dependents.delete(used);
        this.resultKeys.delete(used);
      }
    }
    for (const user of stale) {
      if (typeof user !== 'string' && user.update()) {
        user.users.forEach((each) => stale.add(each));
      }
    }
    return new Set([...stale].filter((user) => typeof user === 'string'));
  }

  private derive<Value>(file: string, summarize: SharedSummary<Value>, user: User): Value {
    const { run, results } = summarize;
    const compute = (): Value => run(this.contextFor(file, summary));
    const byFile = this.summaries.get(summarize) ?? new Map<string, Summary>();
    const summary: Summary = byFile.get(file) ?? {
      users: new Set(),
      update() {
        const before = results.get(summary);
        return !isEqual(before, results.set(summary, compute()).get(summary));
      },
    };
    this.summaries.set(summarize, byFile.set(file, summary));
    summary.users.add(user);
    const value = results.get(summary) ?? compute();
    results.set(summary, value);
    return value;
  }

  private parse<Parsed>(file: string, { run, results }: SharedParser<Parsed>): Parsed | undefined {
    const key = this.resultKeys.get(file) ?? {};
    this.resultKeys.set(file, key);
    if (!results.has(key)) {
      const text = this.read(file, this.canRead(file));
      if (text && kindOfFile(file)?.role !== 'lockfile') {
        checkBuildFileSize(text);
      }
      results.set(key, text === undefined ? undefined : run(withLineFeeds(text), file));
    }
    return results.get(key);
  }

  private read(file: string, isAllowed: boolean): string | undefined {
    if (!isAllowed) {
      throw new LensError('bad-input', 'It is outside the workspace, or a link to a file that is.');
    }
    return this.options.texts?.get(file) ?? this.chooseDisk(file).read(file, MAX_DEPENDENCY_FILE_BYTES);
  }

  private mavenHome(): MavenHome {
    if (!this.maven) {
      const home = findMavenHome(this.options.home ?? homedir());
      this.maven = { home, folders: withRealPaths([home.repository], LOCAL_DISK) };
    }
    return this.maven.home;
  }

  private isInRepository(file: string): boolean {
    return this.maven !== undefined && isWithinAny(this.maven.folders, file);
  }

  private chooseDisk(file: string): Disk {
    return this.isInRepository(file) ? LOCAL_DISK : this.disk;
  }
}

function withRealPaths(places: readonly string[], disk: Disk): Set<string> {
  return new Set(places.flatMap((place) => [place, disk.realPath?.(place) ?? place]));
}

export function isWithinAny(places: ReadonlySet<string>, file: string): boolean {
  return foldersUpFrom(file).some((place) => places.has(place));
}
