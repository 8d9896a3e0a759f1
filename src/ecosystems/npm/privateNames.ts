import path from 'node:path';
import { indexBy } from '../../base/lists';
import { parseToml } from '../../syntax/toml';
import { membersAt, nodeAt, stringAt } from '../../syntax/tree';
import { parseYaml } from '../../syntax/yaml';
import { readLines } from '../lines';
import { isRunBy, registryKey, type RegistryUse, type ToolConfig } from '../privateRegistries';

const PUBLIC_REGISTRIES = ['npmjs', 'yarnpkg', 'npmmirror'];

/** These serve scopes only, so they are never a mirror. */
const SCOPE_REGISTRIES = ['github'];

/** The registry of a scope such as `@acme`. The scope is empty for the default registry. */
type Route = readonly [scope: string, url: string | undefined];

/** Only scopes count: each has one owner, so a private one hides no public package. */
export function findPrivateScopes(config: ToolConfig, dependencies: readonly RegistryUse[]): string[] {
  // Which manager runs is not known, so each one's settings count. Within those, the nearest file wins.
  const routes = readRoutes(config).flatMap((files) => [
    ...new Map(files.toReversed().flatMap((file) => file.filter(([, url]) => url))),
  ]);
  const defaults = routes.flatMap(([scope, url = '']) => (scope ? [] : registryKey(url)));
  return [
    ...routes.flatMap(([scope, url = '']) => (scope && !isRunBy(url, PUBLIC_REGISTRIES) ? scope : [])),
    ...lockedScopes(dependencies, defaults),
  ].map((scope) => `${scope}/*`);
}

/** For each kind of configuration file, the routes of each such file, nearest first. */
function readRoutes(config: ToolConfig): Route[][][] {
  const { home, userFolders } = config;
  const folders = [...config.folders, home];
  const variables = Object.entries(config.env).flatMap(([name, value]) => {
    const key = /^p?npm_config_(.+)/i.exec(name)?.[1]?.toLowerCase();
    return key && value ? [{ key, value }] : [];
  });
  const namedFiles = variables.filter(({ key }) => key === 'userconfig' || key === 'globalconfig');
  return [
    [
      variables.flatMap(({ key, value }) => settingRoutes(key, value)),
      ...config.parse(config.folders, '.npmrc', readRcFile),
      ...namedFiles.flatMap(({ value }) =>
        config.parse([path.dirname(value)], path.basename(value), readRcFile),
      ),
      ...config.parse([home], '.npmrc', readRcFile),
      ...config.parse(userFolders, 'pnpm/rc', readRcFile),
    ],
    config.parse(folders, '.yarnrc', readRcFile),
    config.parse(folders, '.yarnrc.yml', readYarnSettings),
    [
      ...config.parse(config.folders, 'pnpm-workspace.yaml', readPnpmSettings),
      ...config.parse(userFolders, 'pnpm/config.yaml', readPnpmSettings),
    ],
    [
      ...config.parse(config.folders, 'bunfig.toml', readBunSettings),
      ...config.parse([home, ...userFolders], '.bunfig.toml', readBunSettings),
    ],
  ];
}

function settingRoutes(key: string, url: string | undefined): Route[] {
  const match = /^(?:(@[^:]+):)?registry$/i.exec(key);
  return match ? [[match[1] ?? '', url]] : [];
}

/** npm writes `key=value`, and Yarn 1 `"key" "value"`. */
function readRcFile(text: string): Route[] {
  return [...readLines(text.replace(/["']/g, ''), /[#;]/)].flatMap((line) => {
    const [, key = '', value] = /^([^\s=]*[^\s=:]):?[\s=]+(\S+)/.exec(line.text) ?? [];
    return settingRoutes(key, value);
  });
}

const withAtSign = (scope: string): string => scope.replace(/^@?/, '@');

function readYarnSettings(text: string): Route[] {
  const [root] = parseYaml(text);
  return [
    ['', stringAt(root, 'npmRegistryServer')],
    ...membersAt(root, 'npmScopes').map(({ key, value }): Route => [
      withAtSign(key),
      stringAt(value, 'npmRegistryServer'),
    ]),
  ];
}

function readPnpmSettings(text: string): Route[] {
  const [root] = parseYaml(text);
  return [
    ...membersAt(root).flatMap(({ key, value }) => settingRoutes(key, stringAt(value))),
    ...membersAt(root, 'registries').map(({ key, value }): Route => [
      key === 'default' ? '' : withAtSign(key),
      stringAt(value),
    ]),
  ];
}

function readBunSettings(text: string): Route[] {
  const install = nodeAt(parseToml(text), 'install');
  return [
    { key: '', value: nodeAt(install, 'registry') },
    ...membersAt(install, 'scopes').map(({ key, value }) => ({ key: withAtSign(key), value })),
  ].map(({ key, value }) => [key, stringAt(value) ?? stringAt(value, 'url')]);
}

const readScope = ({ name }: RegistryUse): string => /^@[^/]+/.exec(name)?.[0] ?? '';

/** The scopes that a lockfile takes from a registry of their own, as when only CI has the `.npmrc`. */
function lockedScopes(dependencies: readonly RegistryUse[], defaults: readonly string[]): string[] {
  const byRegistry = [...indexBy(dependencies, (used) => [tarballRegistry(used)])].map(([url, group]) => ({
    url,
    scopes: new Set(group.map(readScope)),
  }));
  const isMain = ({ url, scopes }: (typeof byRegistry)[number]): boolean =>
    !url || scopes.has('') || defaults.includes(url) || isRunBy(url, PUBLIC_REGISTRIES);
  const main = byRegistry.filter(isMain);
  const publicScopes = new Set(main.flatMap(({ scopes }) => [...scopes]));
  // pnpm and Yarn record only unusual URLs, and some mirrors have those for every scoped package.
  const mayBeMirror = main.every(({ url, scopes }) => !url && scopes.size === 1 && scopes.has(''));
  return byRegistry
    .filter(
      ({ url, scopes }) =>
        isRunBy(url, SCOPE_REGISTRIES) || (main.length > 0 && (!mayBeMirror || scopes.size === 1)),
    )
    .flatMap(({ scopes }) => [...scopes].filter((scope) => !publicScopes.has(scope)));
}

/** What comes before the package's name in the URL of its tarball. Empty if there is none. */
function tarballRegistry({ name, registry }: RegistryUse): string {
  if (!registry) {
    return '';
  }
  const url = registryKey(registry.replace(/%2f/gi, '/').replaceAll('%40', '@'));
  const end = url.indexOf(`/${name.toLowerCase()}/`);
  return end < 0 ? url.replace(/\/.*/s, '') : url.slice(0, end);
}
