import type { EcosystemName } from '../model/findings';
import { ACTIONS } from './actions';
import { CARGO } from './cargo';
import { COMPOSER } from './composer';
import type { Ecosystem } from './ecosystem';
import { GO } from './go';
import { HEX } from './hex';
import { MAVEN } from './maven';
import { NPM } from './npm';
import { NUGET } from './nuget';
import { PUB } from './pub';
import { PYPI } from './pypi';
import { RUBYGEMS } from './rubygems';
import { SWIFT } from './swift';

// prettier-ignore
export const ECOSYSTEMS: readonly Ecosystem[] = [
  NPM,
  PYPI,
  GO,
  CARGO,
  MAVEN,
  RUBYGEMS,
  COMPOSER,
  NUGET,
  ACTIONS,
  PUB,
  HEX,
  SWIFT,
];

export const ECOSYSTEM_NAMES: readonly EcosystemName[] = ECOSYSTEMS.map(({ name }) => name);

const BY_NAME = new Map<string | null | undefined, Ecosystem>(ECOSYSTEMS.map((each) => [each.name, each]));

/** Undefined for a name that is not in the list, such as that of an operating system's packages. */
export function findEcosystem(name: string | null | undefined): Ecosystem | undefined {
  return BY_NAME.get(name);
}
