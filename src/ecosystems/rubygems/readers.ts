import { archiveReader } from '../copiedArchive';
import type { Readers } from '../ecosystem';
import { readGemfile } from './gemfile';
import { readGemfileLock } from './gemfileLock';
import type { RUBYGEMS_META } from './meta';

export const RUBYGEMS_READERS: Readers<typeof RUBYGEMS_META> = {
  Gemfile: readGemfile,
  'Gemfile.lock': readGemfileLock,
  'library.gem': archiveReader(/^([\w.-]+?)-(\d+\.[\w.]+?)(?:-[\w.-]+)?\.gem$/i),
};
