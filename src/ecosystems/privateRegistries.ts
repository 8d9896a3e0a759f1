import { indexBy } from '../base/lists';
import type { NamePattern } from '../model/inventory';

/** How an ecosystem's tools are told to take some packages from a registry that is not the public one. */
export interface PrivateRegistries {
  readonly load: () => Promise<FindPrivateNames>;
  /** Its advisories are too many to download unasked, so its private packages are listed as not checked. */
  readonly isDatabaseLarge?: boolean;
  /** The glob for all the names that can be private, if that is not `*`. */
  readonly possibleNames?: string;
}

/** A mirror of the whole public registry makes nothing private. Throws a `LensError` for an unreadable file. */
export type FindPrivateNames = (
  config: ToolConfig,
  dependencies: readonly RegistryUse[],
) => readonly (string | NamePattern)[];

/** One of the registry packages of a dependency file. */
export interface RegistryUse {
  readonly name: string;
  /** The URL that the file records for it. */
  readonly registry?: string;
}

/** What a package manager would see if it ran in a project's folder. */
export interface ToolConfig {
  /** That folder, then each one above it. */
  readonly folders: readonly [string, ...string[]];
  /** The user's home, and the folders in which programs keep a user's settings on this system. */
  readonly home: string;
  readonly userFolders: readonly string[];
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Parses those that exist of these files, in their order. A file's name may be in any letter case. */
  parse<Parsed>(
    folders: readonly (string | undefined)[],
    file: string,
    parser: (text: string) => Parsed,
  ): Parsed[];
}

/** The same for all spellings of a registry's URL: without its scheme, credentials and last slash. */
export function registryKey(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/^(?:[\w+]+:\/\/)?(?:[^/]*@)?/, '')
    .replace(/\/$/, '');
}

/** Whether a registry is one of these public ones, by its name or by the name in its URL's domain. */
export function isRunBy(registry: string, names: readonly string[]): boolean {
  const [, name = registry] =
    /([\w-]+)\.(?:org|com|coop)$/.exec(registryKey(registry).replace(/[:/].*/s, '')) ?? [];
  return names.includes(name);
}

/**
 * The packages that a file takes from a registry beside its main one. If no package shows which that is, it is
 * the one with the most packages.
 * @param own The URLs of the registries that the configuration gives for some packages only.
 */
export function namesFromOtherRegistries(
  dependencies: readonly RegistryUse[],
  own: readonly string[],
  isMain: (registry: string) => boolean,
): string[] {
  const byRegistry = [...indexBy(dependencies, ({ registry = '' }) => [registryKey(registry)])];
  const others = byRegistry.filter(([registry]) => registry && !isMain(registry));
  const ownKeys = new Set(own.map(registryKey));
  const [largest = [], second = []] = others
    .flatMap(([registry, group]) => (ownKeys.has(registry) ? [] : [group]))
    .sort((a, b) => b.length - a.length);
  const mirror = others.length === byRegistry.length && largest.length > second.length ? largest : undefined;
  return others.flatMap(([, group]) => (group === mirror ? [] : group.map(({ name }) => name)));
}
