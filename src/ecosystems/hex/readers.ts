import type { Readers } from '../ecosystem';
import type { FindPrivateNames } from '../privateRegistries';
import type { HEX_META } from './meta';
import { readMixExs } from './mixExs';
import { readMixLock } from './mixLock';

export const HEX_READERS: Readers<typeof HEX_META> = { 'mix.exs': readMixExs, 'mix.lock': readMixLock };

/** Both files name each package's repository. `hexpm` is the public one, and `hexpm:acme` an organization's. */
export const findPrivateHexNames: FindPrivateNames = (_config, dependencies) =>
  dependencies.filter(({ registry = 'hexpm' }) => registry !== 'hexpm').map(({ name }) => name);
