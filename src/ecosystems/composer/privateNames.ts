import path from 'node:path';
import type { NamePattern } from '../../model/inventory';
import { parseJson } from '../../syntax/json';
import { itemsAt, membersAt, nodeAt, stringAt, stringsAt, type SyntaxNode } from '../../syntax/tree';
import {
  isRunBy,
  namesFromOtherRegistries,
  registryKey,
  type RegistryUse,
  type ToolConfig,
} from '../privateRegistries';

/** Public repositories, whose packages have advisories. */
const PUBLIC_REGISTRIES = ['packagist', 'drupal', 'wpackagist'];

interface Settings {
  /** Without the public ones. */
  readonly repositories: readonly SyntaxNode[];
  /** What stands under Packagist's own name: a mirror, or `false` to turn it off. */
  readonly packagist: SyntaxNode | undefined;
}

export function findPrivateComposerNames(
  config: ToolConfig,
  dependencies: readonly RegistryUse[],
): (string | NamePattern)[] {
  const { folders, home, userFolders, env } = config;
  const homes = [
    env.COMPOSER_HOME,
    path.join(home, '.composer'),
    ...userFolders.map((folder) => path.join(folder, 'composer')),
  ];
  const settings = [
    ...config.parse(folders, 'composer.json', readSettings),
    ...config.parse(homes, 'config.json', readSettings),
  ];
  const repositories = settings.flatMap((each) => each.repositories);
  const unfiltered = repositories.filter(
    (each) => stringAt(each, 'type') === 'composer' && !nodeAt(each, 'only'),
  );
  // With Packagist turned off, its packages come from the last repository that takes any name.
  const packagist = settings.find((each) => each.packagist)?.packagist;
  const mirror = packagist?.kind === 'scalar' ? unfiltered.at(-1) : packagist;
  const own = repositories.filter((each) => each !== mirror);
  const places = own.flatMap((each) => repositoryPlace(each) ?? []);
  const isPublic = (url: string): boolean =>
    isRunBy(url, PUBLIC_REGISTRIES) || (mirror !== undefined && isAt(url, repositoryPlace(mirror) ?? ''));
  const usesPublic = dependencies.some(({ registry }) => registry && isRunBy(registry, PUBLIC_REGISTRIES));
  const hasLockfile = dependencies.some(({ registry }) => registry);
  const takesAnyName = own.some(
    (each) => nodeAt(each, 'url') && !nodeAt(each, 'only') && stringAt(each, 'type') !== 'path',
  );
  const isFromOwn = ({ registry }: RegistryUse): boolean =>
    registry === undefined
      ? // Without a lockfile, nothing tells which packages such a repository has.
        !hasLockfile && takesAnyName
      : !isPublic(registry) && (usesPublic || places.some((place) => isAt(registry, place)));
  return [
    ...own.flatMap((each) =>
      stringsAt(each, 'only').map((pattern) => ({ pattern, except: stringsAt(each, 'exclude') })),
    ),
    ...own
      .flatMap((each) => [nodeAt(each, 'package'), ...itemsAt(each, 'package')])
      .flatMap((each) => stringAt(each, 'name') ?? []),
    ...dependencies.filter(isFromOwn).map(({ name }) => name),
    // Such a repository may list packages whose code is on any host.
    ...(takesAnyName ? namesFromOtherRegistries(dependencies.map(withHostOnly), places, isPublic) : []),
  ];
}

function readSettings(text: string): Settings {
  const listed = nodeAt(parseJson(text), 'repositories');
  const all = [...itemsAt(listed), ...membersAt(listed).map(({ value }) => value)];
  return {
    repositories: all.filter((each) => !isRunBy(stringAt(each, 'url') ?? '', PUBLIC_REGISTRIES)),
    packagist: [listed, ...all]
      .flatMap((each) => membersAt(each))
      .find(({ key }) => /^packagist(\.org)?$/.test(key))?.value,
  };
}

/** Where its packages are: anywhere on a Composer repository's host, or at the one URL of a git repository. */
function repositoryPlace(repository: SyntaxNode): string | undefined {
  const url = stringAt(repository, 'url');
  return url && (stringAt(repository, 'type') === 'composer' ? placeKey(url).split('/')[0] : placeKey(url));
}

/** The same for a git repository's HTTPS and SSH addresses. */
function placeKey(url: string): string {
  return registryKey(url)
    .replace(/\.git$/, '')
    .replace(':', '/');
}

function withHostOnly({ name, registry = '' }: RegistryUse): RegistryUse {
  return { name, registry: placeKey(registry).split('/')[0] };
}

function isAt(url: string, place: string): boolean {
  return `${placeKey(url)}/`.startsWith(`${place}/`);
}
