import { parseYaml } from '../../syntax/yaml';
import { registryKey, type RegistryUse, type ToolConfig } from '../privateRegistries';
import { readPubspecEntries } from './pubspec';

/** The packages with a `hosted` URL of their own, and those that the lockfile takes from the same place. */
export function findPrivatePubNames(config: ToolConfig, dependencies: readonly RegistryUse[]): string[] {
  const declared = config.parse([config.folders[0]], 'pubspec.yaml', (text) =>
    readPubspecEntries(parseYaml(text)[0]),
  );
  const own = new Set(declared.flat().flatMap(({ registry }) => (registry ? registryKey(registry) : [])));
  return [...declared.flat(), ...dependencies]
    .filter(({ registry }) => registry && own.has(registryKey(registry)))
    .map(({ name }) => name);
}
