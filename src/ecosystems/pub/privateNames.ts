import { parseYaml } from '../../syntax/yaml';
import { namesFromOtherRegistries, type RegistryUse, type ToolConfig } from '../privateRegistries';
import { readPubspecEntries } from './pubspec';

const PUBLIC_HOSTS = ['pub.dev', 'pub.dartlang.org'];

/** The packages with a `hosted` URL of their own, and those that the lockfile takes from beside its main host. */
export function findPrivatePubNames(config: ToolConfig, dependencies: readonly RegistryUse[]): string[] {
  const declared = config.parse([config.folders[0]], 'pubspec.yaml', readDeclared).flat();
  const own = declared.flatMap(({ registry }) => registry ?? []);
  return [declared, dependencies].flatMap((each) =>
    namesFromOtherRegistries(each, own, (registry) => PUBLIC_HOSTS.includes(registry)),
  );
}

function readDeclared(text: string): RegistryUse[] {
  return readPubspecEntries(parseYaml(text)[0]);
}
