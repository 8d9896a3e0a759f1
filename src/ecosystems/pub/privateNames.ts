import { parseYaml } from '../../syntax/yaml';
import {
  namesFromOtherRegistries,
  registryKey,
  type RegistryUse,
  type ToolConfig,
} from '../privateRegistries';
import { readPubspecEntries } from './pubspec';

const PUBLIC_HOSTS = ['pub.dev', 'pub.dartlang.org'];

/** The packages with a `hosted` URL of their own, and those that the lockfile takes from beside its main host. */
export function findPrivatePubNames(config: ToolConfig, dependencies: readonly RegistryUse[]): string[] {
  const declared = config.parse([config.folders[0]], 'pubspec.yaml', (text) =>
    readPubspecEntries(parseYaml(text)[0]),
  );
  const own = new Set(declared.flat().flatMap(({ registry }) => (registry ? registryKey(registry) : [])));
  const isOwn = ({ registry = '' }: RegistryUse): boolean => own.has(registryKey(registry));
  const others = dependencies.filter((used) => !isOwn(used));
  return [
    ...[...declared.flat(), ...dependencies].filter(isOwn).map(({ name }) => name),
    ...namesFromOtherRegistries(others, (registry) => PUBLIC_HOSTS.includes(registry)),
  ];
}
