import satisfies from 'semver/functions/satisfies';
import { hasFormat, toolCommand, updating, withoutLockfile } from '../../managers';
import type { PackageManager } from '../../packageManager';
import { isMajorUpgrade } from '../../versions';
import { CARGO_TRIAL, resolveWithCargo } from './cargoTool';

const cargo: PackageManager = {
  name: 'Cargo',
  handles: hasFormat('Cargo.lock'),
  resolve: resolveWithCargo,
  trial: CARGO_TRIAL,
  ...updating(({ name, from, findCopies }) =>
    toolCommand('cargo update', `--package=${name}${findCopies(name).length > 1 && from ? `@${from}` : ''}`),
  ),
  updatesParents: true,
  satisfies: (range, version) => satisfies(version, range.replace(/^\d/, '^$&').replaceAll(',', ' ')),
  // The lockfile has no ranges. Nearly all crates use the default one, which allows any compatible version.
  assumesAllowed: ({ ecosystem, from, to }) => from !== null && !isMajorUpgrade(ecosystem, from, to),
};

export const CARGO_MANAGERS = [cargo, withoutLockfile(cargo, 'Cargo.toml')];
