import { parseToml } from '../../syntax/toml';
import {
  itemsAt,
  type Member,
  membersAt,
  nodeAt,
  stringAt,
  stringsAt,
  type SyntaxNode,
} from '../../syntax/tree';
import {
  isRunBy,
  namesFromOtherRegistries,
  registryKey,
  type RegistryUse,
  type ToolConfig,
} from '../privateRegistries';

interface Index {
  readonly name: string;
  readonly url: string;
  /** `default` takes PyPI's place. `explicit` serves only what is routed to it, or what the others lack. */
  readonly role?: 'default' | 'explicit';
}

interface Settings {
  readonly indexes: readonly Index[];
  /** A package's name or a glob, and the name of its index. */
  readonly routes: readonly { readonly pattern: string; readonly index: string }[];
}

/** pip's `--extra-index-url` routes nothing: pip asks every index for every name. */
export function findPrivatePythonNames(config: ToolConfig, dependencies: readonly RegistryUse[]): string[] {
  const { folders, userFolders, env } = config;
  const settings = [
    ...config.parse(folders, 'pyproject.toml', readProjectSettings),
    ...config.parse(folders, 'Pipfile', readPipfileSettings),
    ...config.parse(folders, 'uv.toml', readUvFile),
    ...config.parse(userFolders, 'uv/uv.toml', readUvFile),
  ];
  const indexes = settings.flatMap((each) => each.indexes);
  const urlsWith = (role: Index['role']): string[] =>
    indexes.filter((index) => index.role === role).map(({ url }) => url);
  const defaults = [...urlsWith('default'), env.UV_DEFAULT_INDEX ?? env.UV_INDEX_URL ?? ''].map(registryKey);

  const isMain = (url: string): boolean => isPublicIndex(url) || defaults.includes(registryKey(url));
  const isOwnIndex = (name: string): boolean => {
    const url = indexes.find((index) => index.name.toLowerCase() === name.toLowerCase())?.url;
    return url ? !isPublicIndex(url) : name.toLowerCase() !== 'pypi';
  };
  // Beside a default index, no other is the mirror.
  const own = [...urlsWith('explicit'), ...(urlsWith('default').length > 0 ? urlsWith(undefined) : [])];
  return [
    ...settings.flatMap(({ routes }) =>
      routes.flatMap(({ pattern, index }) => (isOwnIndex(index) ? pattern : [])),
    ),
    ...namesFromOtherRegistries(dependencies, own, isMain),
  ];
}

export function isPublicIndex(url: string): boolean {
  return isRunBy(url, ['pypi', 'python']);
}

function readIndex(table: SyntaxNode, role: Index['role']): Index {
  return { name: stringAt(table, 'name') ?? '', url: stringAt(table, 'url') ?? '', role };
}

/** Each package has a table that may name its index under this key, or a list of them for different platforms. */
function readRoutes(packages: readonly Member[], key: string): Settings['routes'] {
  return packages.flatMap(({ key: pattern, value }) =>
    [value, ...itemsAt(value)]
      .flatMap((table) => stringAt(table, key) ?? [])
      .map((index) => ({ pattern, index })),
  );
}

function readProjectSettings(text: string): Settings {
  const tool = nodeAt(parseToml(text), 'tool');
  const all = [
    readUvSettings(nodeAt(tool, 'uv')),
    readPoetrySettings(nodeAt(tool, 'poetry')),
    readPdmSettings(nodeAt(tool, 'pdm')),
  ];
  return { indexes: all.flatMap(({ indexes }) => indexes), routes: all.flatMap(({ routes }) => routes) };
}

function readUvFile(text: string): Settings {
  return readUvSettings(parseToml(text));
}

function readUvSettings(uv: SyntaxNode | undefined): Settings {
  const indexes = itemsAt(uv, 'index').map((table) =>
    readIndex(
      table,
      (['explicit', 'default'] as const).find((role) => stringAt(table, role) === 'true'),
    ),
  );
  const url = stringAt(uv, 'index-url');
  return {
    indexes: url ? [...indexes, { name: '', url, role: 'default' }] : indexes,
    routes: readRoutes(membersAt(uv, 'sources'), 'index'),
  };
}

function readPoetrySettings(poetry: SyntaxNode | undefined): Settings {
  const sources = itemsAt(poetry, 'source');
  const isExplicit = (source: SyntaxNode): boolean =>
    /^(explicit|supplemental|secondary)$/i.test(stringAt(source, 'priority') ?? '') ||
    stringAt(source, 'secondary') === 'true';
  const packages = [
    ...membersAt(poetry, 'dependencies'),
    ...membersAt(poetry, 'dev-dependencies'),
    ...membersAt(poetry, 'group').flatMap(({ value }) => membersAt(value, 'dependencies')),
  ];
  return {
    // Any of several primary sources may be the mirror, which only the lockfile tells.
    indexes: sources.map((source) => readIndex(source, isExplicit(source) ? 'explicit' : undefined)),
    routes: readRoutes(packages, 'source'),
  };
}

function readPdmSettings(pdm: SyntaxNode | undefined): Settings {
  const sources = itemsAt(pdm, 'source');
  return {
    indexes: sources.map((source) => readIndex(source, undefined)),
    routes: sources.flatMap((source) =>
      stringsAt(source, 'include_packages')
        .filter((pattern) => pattern !== '*')
        .map((pattern) => ({ pattern, index: stringAt(source, 'name') ?? '' })),
    ),
  };
}

/** Pipenv takes every package from the first source, unless the package names another. */
function readPipfileSettings(text: string): Settings {
  const root = parseToml(text);
  const indexes = itemsAt(root, 'source').map((source, at) => readIndex(source, at ? 'explicit' : 'default'));
  const packages = membersAt(root).flatMap(({ value }) => membersAt(value));
  // With PyPI among the sources, the first is no mere mirror of it.
  const mirror = indexes.some(({ url }) => isPublicIndex(url)) ? undefined : indexes[0]?.name;
  return { indexes, routes: readRoutes(packages, 'index').filter(({ index }) => index !== mirror) };
}
