import { existsSync } from 'node:fs';
import path from 'node:path';
import { once } from 'es-toolkit';
import ignore, { type Ignore } from 'ignore';
import { splitPath } from '../../base/paths';
import { MIB } from '../../base/sizes';
import { modifiedAt, readText } from '../readFile';
import { readTrackedFiles } from './gitIndex';

const MAX_IGNORE_FILE_BYTES = 10 * MIB;
const IGNORE_OPTIONS = { ignorecase: process.platform !== 'linux', allowRelativePaths: true };

/** The patterns of one ignore file. `prefix` leads from its folder to the current one, with a trailing slash. */
interface Patterns {
  readonly prefix: string;
  readonly rules: Ignore;
}

interface Repository {
  readonly prefix: string;
  readonly trackedFiles: () => Promise<ReadonlySet<string>>;
  /** Each with a trailing slash. */
  readonly trackedFolders: () => Promise<ReadonlySet<string>>;
}

/** What git ignores in one folder. Git itself is not run, so this also works in an untrusted workspace. */
export class GitRules {
  /** @param patterns The nearest ignore file comes first. */
  private constructor(
    private readonly patterns: readonly Patterns[] = [],
    private readonly repository?: Repository,
    readonly isInIgnoredFolder = false,
  ) {}

  /** The rules that a folder inherits, up to its repository's root. The folder itself is never ignored. */
  static async above(folder: string): Promise<GitRules> {
    let current = folder;
    while (!existsSync(path.join(current, '.git'))) {
      if (current === path.dirname(current)) {
        return new GitRules();
      }
      current = path.dirname(current);
    }
    let rules = new GitRules();
    for (const name of splitPath(path.relative(current, folder))) {
      const parent = current;
      rules = (await rules.withRulesOf(parent, (each) => existsSync(path.join(parent, each)))).enter(name);
      current = path.join(parent, name);
    }
    return rules.isInIgnoredFolder ? new GitRules([], rules.repository) : rules;
  }

  /** Adds the folder's own .gitignore. A repository inside another one inherits no patterns. */
  async withRulesOf(folder: string, has: (name: string) => boolean): Promise<GitRules> {
    if (this.isInIgnoredFolder) {
      return this;
    }
    let { patterns, repository } = this;
    if (has('.git')) {
      patterns = await readPatterns(path.join(folder, '.git', 'info', 'exclude'));
      const trackedFiles = once(() => readTrackedFiles(folder));
      repository = { prefix: '', trackedFiles, trackedFolders: once(() => trackedFiles().then(listFolders)) };
    }
    const own = has('.gitignore') ? await readPatterns(path.join(folder, '.gitignore')) : [];
    return new GitRules([...own, ...patterns], repository);
  }

  /** The rules that a subfolder inherits. */
  enter(name: string): GitRules {
    const folder = `${name}/`;
    const repository = this.repository && { ...this.repository, prefix: this.repository.prefix + folder };
    if (this.matches(folder)) {
      return new GitRules([], repository, true);
    }
    const patterns = this.patterns.map(({ prefix, rules }) => including(prefix + folder, rules));
    return new GitRules(patterns, repository);
  }

  /** Whether a pattern matches the entry. The nearest ignore file that mentions it decides. */
  matches(name: string): boolean {
    for (const { prefix, rules } of this.patterns) {
      const { ignored, unignored } = rules.test(prefix + name);
      if (ignored || unignored) {
        return ignored;
      }
    }
    return this.isInIgnoredFolder;
  }

  /** Whether git ignores this folder, and tracks nothing in it. */
  async ignoresAll(): Promise<boolean> {
    const { isInIgnoredFolder, repository } = this;
    return isInIgnoredFolder && !(await repository?.trackedFolders())?.has(repository?.prefix ?? '');
  }

  /** Git does not ignore a file that it tracks, such as a lockfile added with `git add --force`. */
  async ignoresFile(name: string): Promise<boolean> {
    const { repository } = this;
    return (
      this.matches(name) && !(await repository?.trackedFiles())?.has(`${repository?.prefix ?? ''}${name}`)
    );
  }
}

function listFolders(files: Iterable<string>): Set<string> {
  const findParent = (place: string): string => place.slice(0, place.lastIndexOf('/', place.length - 2) + 1);
  const folders = new Set(Array.from(files, findParent));
  folders.forEach((folder) => folders.add(findParent(folder)));
  return folders;
}

async function readPatterns(file: string): Promise<Patterns[]> {
  const isFile = (await modifiedAt(file)) !== undefined;
  const text = isFile ? await readText(file, MAX_IGNORE_FILE_BYTES).catch(() => '') : '';
  return text ? [{ prefix: '', rules: ignore(IGNORE_OPTIONS).add(text) }] : [];
}

/** When an inner .gitignore includes a folder again, an outer one must not hide the files in it. */
function including(prefix: string, rules: Ignore): Patterns {
  if (!rules.ignores(prefix)) {
    return { prefix, rules };
  }
  const negation = `!/${prefix.replace(/[\\*?[\]]/g, '\\$&')}`;
  return { prefix, rules: ignore(IGNORE_OPTIONS).add(rules).add(negation) };
}
