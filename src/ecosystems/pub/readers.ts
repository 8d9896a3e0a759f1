import type { Readers } from '../ecosystem';
import type { PUB_META } from './meta';
import { readPubspec } from './pubspec';
import { readPubspecLock } from './pubspecLock';

export const PUB_READERS: Readers<typeof PUB_META> = {
  'pubspec.yaml': readPubspec,
  'pubspec.lock': readPubspecLock,
};
