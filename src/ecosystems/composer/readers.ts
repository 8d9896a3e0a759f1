import type { Readers } from '../ecosystem';
import { readComposerJson } from './composerJson';
import { readComposerLock } from './composerLock';
import type { COMPOSER_META } from './meta';

export const COMPOSER_READERS: Readers<typeof COMPOSER_META> = {
  'composer.json': readComposerJson,
  'composer.lock': readComposerLock,
};
