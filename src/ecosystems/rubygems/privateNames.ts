import {
  isRunBy,
  namesFromOtherRegistries,
  registryKey,
  type RegistryUse,
  type ToolConfig,
} from '../privateRegistries';
import { readGemfile, readGlobalSources } from './gemfile';

const PUBLIC_REGISTRIES = ['rubygems', 'gem'];

/** The gems that have a `source` of their own, and in the lockfile also those that they bring from it. */
export function findPrivateGems(config: ToolConfig, dependencies: readonly RegistryUse[]): string[] {
  const gemfiles = ['Gemfile', 'gems.rb'].flatMap((name) =>
    config.parse([config.folders[0]], name, readSources),
  );
  const globals = gemfiles.flatMap(({ globals }) => globals.slice(0, 1)).map(registryKey);
  const isMain = (url: string): boolean =>
    isRunBy(url, PUBLIC_REGISTRIES) || globals.includes(registryKey(url));
  const declared = gemfiles.flatMap(({ gems }) => gems);
  const own = declared.flatMap(({ registry }) => registry ?? []);
  return [declared, dependencies].flatMap((each) => namesFromOtherRegistries(each, own, isMain));
}

function readSources(text: string): { globals: string[]; gems: readonly RegistryUse[] } {
  return { globals: readGlobalSources(text), gems: readGemfile(text).entries };
}
