import { homedir } from 'node:os';
import path from 'node:path';
import { memoize, uniqBy } from 'es-toolkit';
import { LensError } from '../base/errors';
import { indexBy } from '../base/lists';
import { findEcosystem } from '../ecosystems';
import { checkBuildFileSize, MAX_BUILD_FILE_BYTES } from '../ecosystems/limits';
import type { RegistryUse, ToolConfig } from '../ecosystems/privateRegistries';
import type { EcosystemName } from '../model/findings';
import type { PrivateName, Project } from '../model/inventory';
import { POLICY_FILE_NAME } from '../model/policy';
import type { Problem } from '../model/problems';
import { parseJson } from '../syntax/json';
import { stringsAt } from '../syntax/tree';
import { foldersUpFrom } from '../workspace/paths';
import { type Disk, LOCAL_DISK } from '../workspace/disk';

/** A folder in which a package manager may run, with the packages that one of its files takes from registries. */
export interface RegistryUser {
  readonly ecosystem: EcosystemName;
  readonly folder: string;
  readonly dependencies: readonly RegistryUse[];
  /** Known to be private, whatever the settings say now. */
  readonly privateNames?: readonly PrivateName[];
}

export interface FoundPrivateNames {
  readonly names: readonly PrivateName[];
  readonly problems: readonly Problem[];
  /** The configuration files that were looked for, in lower case. A change to one can change the names. */
  readonly consulted: ReadonlySet<string>;
}

export function listRegistryUsers(projects: readonly Project[]): RegistryUser[] {
  return projects.flatMap(({ files, graph, privateNames }) => {
    const nodes = graph.nodes.filter(({ source }) => source === 'registry');
    return [...indexBy(nodes, ({ ecosystem }) => [ecosystem])].flatMap(([ecosystem, ofEcosystem]) => {
      const byFile = indexBy(ofEcosystem, ({ file }) => [file]);
      return files.map((file) => ({
        ecosystem,
        folder: path.dirname(file),
        dependencies: byFile.get(file) ?? [],
        privateNames,
      }));
    });
  });
}

/**
 * The names that the projects' tools take from private registries, and those that a policy file above a project
 * calls private. It reads above the workspace and in the user's home, as the tools do: all that can follow is
 * that fewer names are sent.
 * @param otherVersion The files of another commit, whose private names count too.
 */
export async function findPrivateNames(
  users: readonly RegistryUser[],
  otherVersion?: Disk,
): Promise<FoundPrivateNames> {
  const names = users.map(({ privateNames = [] }) => privateNames);
  const problems: Problem[] = [];
  const consulted = new Set<string>();
  const disks = [LOCAL_DISK, ...(otherVersion ? [otherVersion] : [])].map(
    (disk) => new ConfigFiles(disk, consulted),
  );
  for (const [ecosystem, group] of indexBy(users, (user) => [user.ecosystem])) {
    const registries = findEcosystem(ecosystem)?.privateRegistries;
    const find = await registries?.load();
    for (const [files, { folder, dependencies }] of disks.flatMap((each) =>
      group.map((user) => [each, user] as const),
    )) {
      const config = files.configAt(folder);
      try {
        const routes = find?.(config, dependencies) ?? [];
        names.push(
          routes.map((route) => ({ ecosystem, ...(typeof route === 'string' ? { pattern: route } : route) })),
        );
        names.push(config.parse(config.folders, POLICY_FILE_NAME, readPolicyNames).flat());
      } catch (error) {
        if (!(error instanceof ConfigError)) {
          throw error;
        }
        names.push([{ ecosystem, pattern: registries?.possibleNames ?? '*' }]);
        // Without a download, the packages that are held back are not checked.
        const severity = registries?.isDatabaseLarge ? 'warning' : 'note';
        problems.push({
          code: 'registry-settings-unreadable',
          severity,
          file: error.file,
          ecosystem,
          cause: error.message,
        });
      }
    }
  }
  return {
    names: uniqBy(names.flat(), (name) => JSON.stringify(name)),
    problems: uniqBy(problems, ({ file = '' }) => file),
    consulted,
  };
}

function readPolicyNames(text: string): string[] {
  return stringsAt(parseJson(text), 'private');
}

class ConfigError extends Error {
  constructor(
    readonly file: string,
    message: string,
  ) {
    super(message);
  }
}

/** Each parser's results, by file. */
interface Results {
  get<Parsed>(parser: (text: string) => Parsed): Map<string, Parsed[]> | undefined;
  set<Parsed>(parser: (text: string) => Parsed, results: Map<string, Parsed[]>): void;
}

/** Lists each folder and reads each file once, however many projects are below it. */
class ConfigFiles {
  private readonly home = homedir();
  private readonly listLowerCase = memoize((folder: string) =>
    indexBy(this.disk.list(folder), (name) => [name.toLowerCase()]),
  );
  private readonly results: Results = new Map();

  constructor(
    private readonly disk: Disk,
    private readonly consulted: Set<string>,
  ) {}

  configAt(folder: string): ToolConfig {
    const { home } = this;
    const { env } = process;
    const userFolders = [
      env.XDG_CONFIG_HOME,
      env.APPDATA,
      path.join(home, '.config'),
      path.join(home, 'Library', 'Application Support'),
      path.join(home, 'Library', 'Preferences'),
    ];
    return {
      folders: [folder, ...foldersUpFrom(folder).slice(1)],
      home,
      userFolders: userFolders.flatMap((each) => each || []),
      env,
      parse: (folders, file, parser) =>
        folders
          .flatMap((each) => (each ? this.find(path.join(each, file)) : []))
          .flatMap((found) => this.parse(found, parser)),
    };
  }

  private find(file: string): string[] {
    this.consulted.add(file.toLowerCase());
    const folder = path.dirname(file);
    return (this.listLowerCase(folder).get(path.basename(file).toLowerCase()) ?? []).map((name) =>
      path.join(folder, name),
    );
  }

  private parse<Parsed>(file: string, parser: (text: string) => Parsed): Parsed[] {
    const results = this.results.get(parser) ?? new Map<string, Parsed[]>();
    this.results.set(parser, results);
    try {
      if (!results.has(file)) {
        const text = this.disk.read(file, MAX_BUILD_FILE_BYTES);
        checkBuildFileSize(text ?? '');
        results.set(file, text?.trim() ? [parser(text)] : []);
      }
      return results.get(file) ?? [];
    } catch (error) {
      throw error instanceof LensError ? new ConfigError(file, error.message) : error;
    }
  }
}
