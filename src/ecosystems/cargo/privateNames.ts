import { parseToml } from '../../syntax/toml';
import { membersAt, nodeAt, stringAt } from '../../syntax/tree';
import type { RegistryUse, ToolConfig } from '../privateRegistries';

const CRATES_IO = /[/.]crates\.io(?:-index(?:\.git)?)?\/?$/;

/** A mirror replaces a source in Cargo's configuration, and the lockfile still names the public one. */
export function findPrivateCrates(config: ToolConfig, dependencies: readonly RegistryUse[]): string[] {
  return [
    ...config.parse(config.folders, 'Cargo.toml', readRoutedCrates).flat(),
    ...dependencies.flatMap(({ name, registry }) => (registry && !CRATES_IO.test(registry) ? name : [])),
  ];
}

function readRoutedCrates(text: string): string[] {
  const root = parseToml(text);
  const tables = [root, nodeAt(root, 'workspace'), ...membersAt(root, 'target').map(({ value }) => value)]
    .flatMap((scope) => membersAt(scope).filter(({ key }) => key.endsWith('dependencies')))
    .concat(membersAt(root, 'patch'));
  return tables
    .flatMap(({ value }) => membersAt(value))
    .filter(
      ({ value }) =>
        (stringAt(value, 'registry') ?? stringAt(value, 'registry-index') ?? 'crates-io') !== 'crates-io',
    )
    .map(({ key, value }) => stringAt(value, 'package') ?? key);
}
