import { archiveReader } from '../copiedArchive';
import type { Readers } from '../ecosystem';
import type { PYPI_META } from './meta';
import { readPdmLock } from './pdmLock';
import { readPipfile, readPipfileLock } from './pipfile';
import { readPoetryLock } from './poetryLock';
import { readPylock } from './pylock';
import { readInlineScript, readPyproject } from './pyproject';
import { readRequirementsLock } from './requirementsLock';
import { readRequirementsFile } from './requirementsFiles';
import { readSetupCfg } from './setupCfg';
import { withInstalledPackages } from './installed';
import { readUvLock } from './uvLock';

export const PYPI_READERS: Readers<typeof PYPI_META> = {
  'requirements.txt': withInstalledPackages(readRequirementsFile),
  'pyproject.toml': withInstalledPackages(readPyproject),
  'setup.cfg': withInstalledPackages(readSetupCfg),
  'poetry.lock': readPoetryLock,
  'uv.lock': readUvLock,
  'pdm.lock': readPdmLock,
  'pylock.toml': readPylock,
  'requirements.lock': readRequirementsLock,
  Pipfile: withInstalledPackages(readPipfile),
  'Pipfile.lock': readPipfileLock,
  'script.py': readInlineScript,
  'script.py.lock': readUvLock,
  'library.whl': archiveReader(/^([\w.]+)-(\d[\w.+!]*)-.+\.whl$/i),
};
