import type { Readers } from '../ecosystem';
import { readCargoLock } from './cargoLock';
import { readCargoToml } from './cargoToml';
import type { CARGO_META } from './meta';

export const CARGO_READERS: Readers<typeof CARGO_META> = {
  'Cargo.toml': readCargoToml,
  'Cargo.lock': readCargoLock,
};
